//! GitHub, and GitHub Enterprise.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use umpire_git::ObjectId;

use super::forge::{Check, Comment, Forge, Request};
use super::http::{Http, PAGE, Result};
use super::pulls::{Pulls, User};
use crate::address::Address;

pub(super) struct GitHub {
    pulls: Pulls,
    graphql: String,
}

#[derive(Deserialize)]
struct Statuses {
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
}

#[derive(Deserialize)]
struct Runs {
    check_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    name: String,
    /// Null until it has ended.
    conclusion: Option<String>,
}

impl GitHub {
    pub(super) fn new(http: Http, address: &Address) -> GitHub {
        let root = address.api.strip_suffix("/v3").unwrap_or(&address.api);
        GitHub {
            pulls: Pulls::new(http, address),
            graphql: format!("{root}/graphql"),
        }
    }
}

#[async_trait]
impl Forge for GitHub {
    /// `GET /user` refuses an app's token, and so a workflow's.
    async fn user(&self) -> Result<String> {
        #[derive(Deserialize)]
        struct Answer {
            data: Data,
        }
        #[derive(Deserialize)]
        struct Data {
            viewer: User,
        }
        let question = json!({"query": "{ viewer { login } }"});
        let answer: Answer = self.pulls.http.ask(&self.graphql, question).await?;
        Ok(answer.data.viewer.login)
    }

    async fn default_branch(&self) -> Result<String> {
        self.pulls.default_branch().await
    }

    async fn is_protected(&self, branch: &str) -> Result<bool> {
        self.pulls.is_protected(branch).await
    }

    async fn open_requests(&self) -> Result<Vec<Request>> {
        let query = format!("sort=created&direction=asc&per_page={PAGE}");
        self.pulls.open_requests(&query).await
    }

    async fn request(&self, number: u64) -> Result<Request> {
        self.pulls.request(number).await
    }

    async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.pulls
            .comments(number, &format!("?per_page={PAGE}"))
            .await
    }

    async fn add_comment(&self, number: u64, body: &str) -> Result<Comment> {
        self.pulls.add_comment(number, body).await
    }

    async fn edit_comment(&self, _number: u64, comment: u64, body: &str) -> Result<()> {
        self.pulls.edit_comment(comment, body).await
    }

    /// Actions and apps report check runs, and other services statuses.
    async fn checks(&self, commit: &ObjectId, _request: Option<u64>) -> Result<Vec<Check>> {
        let Pulls { http, repo } = &self.pulls;
        let url = |list| format!("{repo}/commits/{commit}/{list}?per_page={PAGE}");
        let statuses: Vec<Statuses> = http.pages(&url("status")).await?;
        let runs: Vec<Runs> = http.pages(&url("check-runs")).await?;
        let statuses = statuses.into_iter().flat_map(|page| page.statuses);
        let runs = runs.into_iter().flat_map(|page| page.check_runs);
        let runs = runs.map(|run| Check::new(run.name, &run.conclusion.unwrap_or_default()));
        Ok((statuses
            .map(|it| Check::new(it.context, &it.state))
            .chain(runs))
        .collect())
    }
}
