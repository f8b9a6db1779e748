//! Gitea, and Forgejo.

use async_trait::async_trait;
use itertools::Itertools;
use serde::Deserialize;
use umpire_git::ObjectId;

use super::forge::{Check, Comment, Forge, Request};
use super::http::{Http, Result};
use super::pulls::{Pulls, User};
use crate::address::Address;

pub(super) struct Gitea {
    pulls: Pulls,
    api: String,
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    status: String,
}

impl Gitea {
    pub(super) fn new(http: Http, address: &Address) -> Gitea {
        Gitea {
            pulls: Pulls::new(http, address),
            api: address.api.clone(),
        }
    }
}

#[async_trait]
impl Forge for Gitea {
    async fn user(&self) -> Result<String> {
        let user: User = self.pulls.http.get(&format!("{}/user", self.api)).await?;
        Ok(user.login)
    }

    async fn default_branch(&self) -> Result<String> {
        self.pulls.default_branch().await
    }

    async fn is_protected(&self, branch: &str) -> Result<bool> {
        self.pulls.is_protected(branch).await
    }

    async fn open_requests(&self) -> Result<Vec<Request>> {
        self.pulls.open_requests("sort=oldest&limit=50").await
    }

    async fn request(&self, number: u64) -> Result<Request> {
        self.pulls.request(number).await
    }

    async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.pulls.comments(number, "").await
    }

    async fn add_comment(&self, number: u64, body: &str) -> Result<Comment> {
        self.pulls.add_comment(number, body).await
    }

    async fn edit_comment(&self, _number: u64, comment: u64, body: &str) -> Result<()> {
        self.pulls.edit_comment(comment, body).await
    }

    /// This list has every word of each check. The combined one has no links to its other pages.
    async fn checks(&self, commit: &ObjectId, _request: Option<u64>) -> Result<Vec<Check>> {
        let url = format!("{}/statuses/{commit}?limit=50", self.pulls.repo);
        let statuses: Vec<Status> = self.pulls.http.list(&url).await?;
        let newest_first = statuses.into_iter().sorted_by_key(|it| it.id).rev();
        let latest = newest_first.unique_by(|it| it.context.clone());
        Ok(latest
            .map(|it| Check::new(it.context, &it.status))
            .collect())
    }
}
