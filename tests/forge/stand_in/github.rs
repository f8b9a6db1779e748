//! GitHub's calls.

use super::*;

impl State {
    pub(super) fn github(
        &mut self,
        method: &str,
        steps: &[&str],
        query: &HashMap<String, String>,
        body: &Value,
    ) -> Answer {
        let comment = |(id, it): (usize, &Comment)| json!({"id": id, "body": it.body, "user": {"login": it.author}});
        let rest = match (method, steps) {
            ("POST", ["api", "graphql"]) => {
                return found(json!({"data": {"viewer": {"login": self.bot()}}}));
            }
            (_, ["api", "v3", "repos", "acme", "shop", rest @ ..]) => rest,
            _ => return not_found(),
        };
        match (method, rest) {
            ("GET", []) => {
                found(json!({"id": 3, "full_name": self.path(), "default_branch": "main"}))
            }
            ("GET", ["branches", name @ ..]) => {
                found(json!({"protected": self.protected.contains(&name.join("/"))}))
            }
            ("GET", ["pulls"]) => found(
                self.open(query["state"] == "open")
                    .map(|it| self.pull(it))
                    .collect(),
            ),
            ("GET", ["pulls", number]) => found(self.pull(number.parse().unwrap())),
            ("GET", ["issues", number, "comments"]) => {
                found(self.comments_on(number).map(comment).collect())
            }
            (_, ["issues", ..]) if body["body"].as_str().unwrap().chars().count() > 65_536 => (
                StatusCode::UNPROCESSABLE_ENTITY,
                json!({"message": "Validation Failed"}),
            ),
            ("POST", ["issues", number, "comments"]) => {
                (StatusCode::CREATED, comment(self.add(number, body)))
            }
            ("PATCH", ["issues", "comments", id]) => found(comment(self.edit(id, body))),
            ("GET", ["commits", _, "status"]) => {
                found(json!({"state": "pending", "total_count": 0, "statuses": []}))
            }
            ("GET", ["commits", commit, "check-runs"]) => {
                let run = self
                    .checks
                    .iter()
                    .rfind(|it| it.commit == *commit)
                    .map(|it| {
                        let conclusion = it
                            .has_passed
                            .map(|it| if it { "success" } else { "failure" });
                        let status = conclusion.map_or("in_progress", |_| "completed");
                        json!({"name": "test", "status": status, "conclusion": conclusion})
                    });
                found(json!({"total_count": run.iter().count(), "check_runs": Vec::from_iter(run)}))
            }
            other => panic!("the stand-in has no {other:?}"),
        }
    }

    fn pull(&self, number: usize) -> Value {
        let request = &self.requests[number - 1];
        json!({
            "number": number, "title": format!("Work on {}", request.source), "user": {"login": "ada"},
            "html_url": format!("{}/{}/pull/{number}", self.origin, self.path()),
            "state": if request.is_open { "open" } else { "closed" }, "draft": request.is_draft,
            "base": {"ref": request.target, "sha": request.head, "repo": {"id": 3}},
            "head": {"ref": request.source, "sha": request.head, "repo": {"id": 3 + u8::from(request.is_fork)}},
        })
    }
}
