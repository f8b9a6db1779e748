//! The calls and shapes that Gitea took over from GitHub.

use itertools::Itertools;
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::forge::{Comment, Request};
use super::http::{Http, Result, escaped};
use crate::address::Address;

pub(super) struct Pulls {
    pub http: Http,
    /// The repository's address in the API.
    pub repo: String,
}

#[derive(Deserialize)]
pub(super) struct User {
    pub login: String,
}

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    title: String,
    state: String,
    user: Option<User>,
    #[serde(default)]
    draft: bool,
    /// GitHub leaves it out of a list.
    comments: Option<u64>,
    base: End,
    head: End,
}

#[derive(Deserialize)]
struct End {
    #[serde(rename = "ref")]
    branch: String,
    sha: String,
    /// Null once a fork is deleted.
    repo: Option<Id>,
}

#[derive(PartialEq, Deserialize)]
struct Id {
    id: u64,
}

#[derive(Deserialize)]
struct IssueComment {
    id: u64,
    user: Option<User>,
    #[serde(default)]
    body: String,
}

impl Pulls {
    pub(super) fn new(http: Http, address: &Address) -> Pulls {
        let repo = format!("{}/repos/{}", address.api, address.path);
        Pulls { http, repo }
    }

    pub(super) async fn default_branch(&self) -> Result<String> {
        #[derive(Deserialize)]
        struct Repo {
            default_branch: String,
        }
        Ok(self.http.get::<Repo>(&self.repo).await?.default_branch)
    }

    pub(super) async fn is_protected(&self, branch: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Branch {
            protected: bool,
        }
        let url = format!(
            "{}/branches/{}",
            self.repo,
            branch.split('/').map(escaped).join("/")
        );
        Ok(self.http.get::<Branch>(&url).await?.protected)
    }

    pub(super) async fn open_requests(&self, query: &str) -> Result<Vec<Request>> {
        let url = format!("{}/pulls?state=open&{query}", self.repo);
        let pulls: Vec<Pull> = self.http.list(&url).await?;
        Ok(pulls.into_iter().map(Request::from).collect())
    }

    pub(super) async fn request(&self, number: u64) -> Result<Request> {
        let url = format!("{}/pulls/{number}", self.repo);
        Ok(self.http.get::<Pull>(&url).await?.into())
    }

    pub(super) async fn comments(&self, number: u64, query: &str) -> Result<Vec<Comment>> {
        let url = format!("{}/issues/{number}/comments{query}", self.repo);
        let comments: Vec<IssueComment> = self.http.list(&url).await?;
        Ok(comments.into_iter().map(Comment::from).collect())
    }

    pub(super) async fn add_comment(&self, number: u64, body: &str) -> Result<Comment> {
        let url = format!("{}/issues/{number}/comments", self.repo);
        let added = self
            .http
            .write::<IssueComment>(Method::POST, &url, json!({"body": body}));
        Ok(added.await?.into())
    }

    pub(super) async fn edit_comment(&self, comment: u64, body: &str) -> Result<()> {
        let url = format!("{}/issues/comments/{comment}", self.repo);
        let edited = self
            .http
            .write::<IgnoredAny>(Method::PATCH, &url, json!({"body": body}));
        edited.await.map(drop)
    }
}

impl From<Pull> for Request {
    fn from(pull: Pull) -> Request {
        Request {
            number: pull.number,
            url: pull.html_url,
            title: pull.title,
            author: pull.user.map(|user| user.login),
            is_open: pull.state == "open",
            is_draft: pull.draft,
            is_fork: pull.head.repo.is_none() || pull.head.repo != pull.base.repo,
            target_branch: pull.base.branch,
            source_branch: pull.head.branch,
            head: pull.head.sha.parse().ok(),
            may_have_comments: pull.comments != Some(0),
        }
    }
}

impl From<IssueComment> for Comment {
    fn from(IssueComment { id, user, body }: IssueComment) -> Comment {
        let author = user.map(|user| user.login);
        Comment { id, author, body }
    }
}
