//! Git's own protocol, which both forges serve alike.

use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

impl State {
    pub(super) fn git(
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
