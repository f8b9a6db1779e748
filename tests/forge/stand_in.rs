//! A stand-in for GitHub or GitLab with one repository, over real git.
//!
//! It has the calls that Umpire makes, with the paths, fields, paging and limits of GitHub's REST
//! description (2022-11-28) and GitLab's API documentation (v4). Any other call fails the test.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde_json::{Value, json};
use umpire_testkit::repo::Repo;

pub(super) const TOKEN: &str = "token-of-the-stand-in";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flavour {
    GitHub,
    GitLab,
}

pub(super) struct StandIn {
    origin: String,
    state: Arc<Mutex<State>>,
}

pub(super) struct State {
    pub flavour: Flavour,
    pub repo: Repo,
    pub requests: Vec<Request>,
    pub comments: Vec<Comment>,
    pub checks: Vec<Check>,
    pub protected: Vec<String>,
    /// Each call as `METHOD path status`, and each of git's as `fetch` or `push`.
    pub calls: Vec<String>,
    /// Each is used up by the next call that has its words.
    pub mishaps: VecDeque<(&'static str, Mishap)>,
    origin: String,
}

pub(super) struct Request {
    pub source: String,
    pub target: String,
    pub is_open: bool,
    pub is_draft: bool,
    pub is_fork: bool,
    /// The head as it was when the request was opened: the list never catches up.
    pub head: String,
}

pub(super) struct Comment {
    pub request: usize,
    pub author: &'static str,
    pub body: String,
}

pub(super) struct Check {
    pub commit: String,
    pub has_passed: Option<bool>,
}

pub(super) enum Mishap {
    /// For this many seconds.
    RateLimit(u64),
    Down,
    /// The call is carried out.
    LostReply,
    Meanwhile(Box<dyn FnOnce(&mut State) + Send>),
}

type Answer = (StatusCode, Value);

impl StandIn {
    pub(super) fn start(flavour: Flavour) -> StandIn {
        let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let origin = format!("http://{}", socket.local_addr().unwrap());
        let repo = Repo::made_by(&["init", "--bare", "--initial-branch=main", "."]);
        let state = Arc::new(Mutex::new(State {
            flavour,
            repo,
            requests: Vec::new(),
            comments: Vec::new(),
            checks: Vec::new(),
            protected: Vec::new(),
            calls: Vec::new(),
            mishaps: VecDeque::new(),
            origin: origin.clone(),
        }));
        let shared = Arc::downgrade(&state);
        let routes = axum::Router::new().fallback(
            async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
                let state = shared.upgrade().unwrap();
                state.lock().unwrap().answer(&method, &uri, &headers, &body)
            },
        );
        let socket = tokio::net::TcpListener::from_std(socket).unwrap();
        tokio::spawn(axum::serve(socket, routes).into_future());
        StandIn { origin, state }
    }

    pub(super) fn page(&self) -> String {
        format!("{}/{}", self.origin, self.state().path())
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    pub(super) fn path(&self) -> &'static str {
        match self.flavour {
            Flavour::GitHub => "acme/shop",
            Flavour::GitLab => "acme/retail/shop",
        }
    }

    pub(super) fn bot(&self) -> &'static str {
        match self.flavour {
            Flavour::GitHub => "github-actions[bot]",
            Flavour::GitLab => "project_3_bot_5f2a",
        }
    }

    /// Where the forge keeps a request's head.
    pub(super) fn head_ref(&self, number: usize) -> String {
        match self.flavour {
            Flavour::GitHub => format!("refs/pull/{number}/head"),
            Flavour::GitLab => format!("refs/merge-requests/{number}/head"),
        }
    }

    fn answer(&mut self, method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Response {
        let header = |name| headers.get(name).map_or("", |it| it.to_str().unwrap());
        if let Some(rest) = uri.path().strip_prefix(&format!("/{}.git", self.path())) {
            let offered = header("authorization")
                .strip_prefix("Basic ")
                .unwrap_or_default();
            let is_known = BASE64_STANDARD
                .decode(offered)
                .unwrap()
                .ends_with(format!(":{TOKEN}").as_bytes());
            return match is_known {
                true => self.git(method, rest, uri.query(), headers, body),
                false => StatusCode::UNAUTHORIZED.into_response(),
            };
        }
        let call = format!("{method} {}", uri.path());
        let due = self
            .mishaps
            .front()
            .is_some_and(|(words, _)| call.contains(words));
        let mishap = due.then(|| self.mishaps.pop_front().unwrap().1);
        let response = match mishap {
            _ if header("authorization") != format!("Bearer {TOKEN}") => (
                StatusCode::UNAUTHORIZED,
                axum::Json(json!({"message": "Bad credentials"})),
            )
                .into_response(),
            Some(Mishap::RateLimit(seconds)) => self.rate_limit(seconds),
            Some(Mishap::Down) => StatusCode::BAD_GATEWAY.into_response(),
            Some(Mishap::LostReply) => {
                self.api(method, uri, headers, body);
                StatusCode::BAD_GATEWAY.into_response()
            }
            Some(Mishap::Meanwhile(change)) => {
                change(self);
                self.api(method, uri, headers, body)
            }
            None => self.api(method, uri, headers, body),
        };
        self.calls
            .push(format!("{call} {}", response.status().as_u16()));
        response
    }

    fn rate_limit(&self, seconds: u64) -> Response {
        let reset = (jiff::Timestamp::now().as_second() + seconds as i64).to_string();
        match self.flavour {
            Flavour::GitHub => {
                let headers = [
                    ("x-ratelimit-remaining", "0"),
                    ("x-ratelimit-reset", &reset),
                ];
                let body = axum::Json(json!({"message": "API rate limit exceeded"}));
                (StatusCode::FORBIDDEN, headers, body).into_response()
            }
            Flavour::GitLab => {
                let headers = [
                    ("retry-after", seconds.to_string()),
                    ("ratelimit-reset", reset),
                ];
                (StatusCode::TOO_MANY_REQUESTS, headers, "Retry later\n").into_response()
            }
        }
    }

    fn api(&mut self, method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Response {
        let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let query: HashMap<String, String> = query.into_owned().collect();
        let steps = uri.path().split('/').skip(1).collect_vec();
        let body = serde_json::from_slice(body).unwrap_or_default();
        let (status, mut value) = match self.flavour {
            Flavour::GitHub => {
                assert!(
                    headers.contains_key("user-agent"),
                    "GitHub refuses a call with none"
                );
                self.github(method.as_str(), &steps, &query, &body)
            }
            Flavour::GitLab => self.gitlab(method.as_str(), &steps, &query, &body),
        };
        let mut reply = HeaderMap::new();
        if let Value::Array(all) = &mut value {
            let number = |name, usual| {
                query
                    .get(name)
                    .map_or(usual, |it: &String| it.parse().unwrap())
            };
            let usual = if self.flavour == Flavour::GitHub {
                30
            } else {
                20
            };
            let (page, size): (usize, usize) =
                (number("page", 1), number("per_page", usual).min(100));
            if all.len() > page * size {
                let mut next = BTreeMap::from_iter(query.clone());
                next.insert("page".to_owned(), (page + 1).to_string());
                let next = next
                    .iter()
                    .map(|(name, value)| format!("{name}={value}"))
                    .join("&");
                let at = format!("{}{}", self.origin, uri.path());
                let link = format!(r#"<{at}?page=1>; rel="first", <{at}?{next}>; rel="next""#);
                reply.insert("link", link.parse().unwrap());
            }
            *all = all
                .iter()
                .skip((page - 1) * size)
                .take(size)
                .cloned()
                .collect();
        }
        let mut hasher = DefaultHasher::new();
        value.to_string().hash(&mut hasher);
        reply.insert(
            "etag",
            format!("W/\"{:x}\"", hasher.finish()).parse().unwrap(),
        );
        match headers.get("if-none-match") == reply.get("etag") {
            true => StatusCode::NOT_MODIFIED.into_response(),
            false => (status, reply, axum::Json(value)).into_response(),
        }
    }

    fn github(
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

    fn gitlab(
        &mut self,
        method: &str,
        steps: &[&str],
        query: &HashMap<String, String>,
        body: &Value,
    ) -> Answer {
        let note = |(id, it): (usize, &Comment)| json!({"id": id, "body": it.body, "system": false, "author": {"username": it.author}});
        let rest = match steps {
            ["api", "v4", "user"] => return found(json!({"id": 9, "username": self.bot()})),
            ["api", "v4", "projects", "acme%2Fretail%2Fshop", rest @ ..] => rest,
            _ => return not_found(),
        };
        let text = body["body"].as_str().unwrap_or_default();
        assert!(
            !text.lines().any(|line| line.starts_with('/')),
            "a quick action:\n{text}"
        );
        match (method, rest) {
            ("GET", []) => found(json!({"id": 3, "default_branch": "main"})),
            ("GET", ["repository", "branches", name]) => {
                found(json!({"protected": self.protected.contains(&name.replace("%2F", "/"))}))
            }
            ("GET", ["repository", "commits", merged]) => {
                found(json!({"parent_ids": [merged.chars().rev().join("")]}))
            }
            ("GET", ["merge_requests"]) => found(
                self.open(query["state"] == "opened")
                    .map(|it| self.merge_request(it))
                    .collect(),
            ),
            ("GET", ["merge_requests", number]) => {
                let number = number.parse().unwrap();
                let mut request = self.merge_request(number);
                request["head_pipeline"] = self.merged_result(number).into();
                found(request)
            }
            ("GET", ["merge_requests", number, "notes"]) => {
                let mut notes = self.comments_on(number).map(note).collect_vec();
                if query.get("sort").is_none_or(|it| it != "asc") {
                    notes.reverse();
                }
                found(notes.into())
            }
            ("POST", ["merge_requests", number, "notes"]) => {
                (StatusCode::CREATED, note(self.add(number, body)))
            }
            ("PUT", ["merge_requests", _, "notes", id]) => found(note(self.edit(id, body))),
            ("GET", ["pipelines"]) => {
                let is_a_head = (1..=self.requests.len())
                    .any(|it| self.tip(it).as_ref() == Some(&query["sha"]));
                let checks = self
                    .checks
                    .iter()
                    .enumerate()
                    .rev()
                    .filter(|(_, it)| it.commit == query["sha"] && !is_a_head);
                found(
                    checks
                        .map(|(id, it)| pipeline(id, it, &it.commit, "a-branch", "push"))
                        .collect(),
                )
            }
            other => panic!("the stand-in has no {other:?}"),
        }
    }

    fn merge_request(&self, number: usize) -> Value {
        let request = &self.requests[number - 1];
        json!({
            "id": 900 + number, "iid": number, "title": format!("Work on {}", request.source),
            "web_url": format!("{}/{}/-/merge_requests/{number}", self.origin, self.path()),
            "state": if request.is_open { "opened" } else { "closed" }, "draft": request.is_draft,
            "author": {"username": "ada"}, "sha": request.head, "has_conflicts": false,
            "source_branch": request.source, "target_branch": request.target,
            "source_project_id": 3 + u8::from(request.is_fork), "target_project_id": 3,
            "user_notes_count": self.comments_on(&number.to_string()).count(),
        })
    }

    /// A request's head is tested on a merge of GitLab's own. Its id here is the head's, backwards.
    fn merged_result(&self, number: usize) -> Option<Value> {
        let tip = self.tip(number)?;
        let (id, check) = self
            .checks
            .iter()
            .enumerate()
            .rfind(|(_, it)| it.commit == tip)?;
        let reference = format!("refs/merge-requests/{number}/merge");
        Some(pipeline(
            id,
            check,
            &tip.chars().rev().join(""),
            &reference,
            "merge_request_event",
        ))
    }

    fn tip(&self, number: usize) -> Option<String> {
        let branch = self
            .repo
            .path()
            .join("refs/heads")
            .join(&self.requests[number - 1].source);
        Some(std::fs::read_to_string(branch).ok()?.trim().to_owned())
    }

    fn open(&self, only: bool) -> impl Iterator<Item = usize> {
        (1..=self.requests.len()).filter(move |it| self.requests[it - 1].is_open || !only)
    }

    fn comments_on(&self, number: &str) -> impl Iterator<Item = (usize, &Comment)> + use<'_> {
        let number: usize = number.parse().unwrap();
        self.comments
            .iter()
            .enumerate()
            .filter(move |(_, it)| it.request == number)
    }

    fn add(&mut self, number: &str, body: &Value) -> (usize, &Comment) {
        self.comments.push(Comment {
            request: number.parse().unwrap(),
            author: self.bot(),
            body: String::new(),
        });
        self.edit(&(self.comments.len() - 1).to_string(), body)
    }

    fn edit(&mut self, id: &str, body: &Value) -> (usize, &Comment) {
        let (id, bot): (usize, _) = (id.parse().unwrap(), self.bot());
        assert_eq!(
            self.comments[id].author, bot,
            "it is someone else's comment"
        );
        body["body"]
            .as_str()
            .unwrap()
            .trim_end()
            .clone_into(&mut self.comments[id].body);
        (id, &self.comments[id])
    }

    fn git(
        &mut self,
        method: &Method,
        path: &str,
        query: Option<&str>,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Response {
        let header = |name| headers.get(name).map_or("", |it| it.to_str().unwrap());
        match path {
            "/git-receive-pack" => self.calls.push("push".to_owned()),
            "/git-upload-pack" if !String::from_utf8_lossy(body).contains("command=ls-refs") => {
                self.calls.push("fetch".to_owned())
            }
            _ => {}
        }
        let mut backend = Command::new("git")
            .arg("http-backend")
            .env("GIT_PROJECT_ROOT", self.repo.path())
            .envs([
                ("GIT_CONFIG_GLOBAL", "/dev/null"),
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("REMOTE_USER", "bot"),
                ("REQUEST_METHOD", method.as_str()),
                ("PATH_INFO", path),
                ("QUERY_STRING", query.unwrap_or_default()),
                ("CONTENT_TYPE", header("content-type")),
                ("HTTP_CONTENT_ENCODING", header("content-encoding")),
                ("GIT_PROTOCOL", header("git-protocol")),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut input, body) = (backend.stdin.take().unwrap(), body.to_vec());
        std::thread::spawn(move || input.write_all(&body));
        let output = backend.wait_with_output().unwrap().stdout;
        let (head, content) = bstr::ByteSlice::split_once_str(&output[..], "\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(head);
        let fields = head.lines().filter_map(|line| line.split_once(": "));
        let fields = fields
            .map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.parse().unwrap()));
        (HeaderMap::from_iter(fields), content.to_vec()).into_response()
    }
}

fn pipeline(id: usize, check: &Check, commit: &str, reference: &str, source: &str) -> Value {
    let status = check
        .has_passed
        .map_or("running", |it| if it { "success" } else { "failed" });
    json!({"id": id, "sha": commit, "ref": reference, "status": status, "source": source})
}

fn found(value: Value) -> Answer {
    (StatusCode::OK, value)
}

fn not_found() -> Answer {
    (StatusCode::NOT_FOUND, json!({"message": "Not Found"}))
}
