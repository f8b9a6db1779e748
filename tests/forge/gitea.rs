//! A real Gitea on loopback, with the users `acme` (who owns the repositories), `umpire` and `bo`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use serde_json::Value;
use tempfile::TempDir;
use umpire_testkit::nats::{eventually, free_port};

/// Gitea is not to be run as root.
const NOBODY: u32 = 65534;

pub(super) struct Gitea {
    pub origin: String,
    pub tokens: HashMap<&'static str, String>,
    client: reqwest::Client,
    server: Child,
    home: TempDir,
}

impl Gitea {
    pub(super) async fn start() -> Gitea {
        let (home, port) = (TempDir::new().unwrap(), free_port());
        let (origin, folder) = (format!("http://127.0.0.1:{port}"), home.path().display());
        let is_root = rustix::process::geteuid().is_root();
        let settings = format!(
            "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {origin}/\n\
             DISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nPATH = {folder}/gitea.db\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 60000\n\
             [security]\nINSTALL_LOCK = true\n[log]\nLEVEL = Warn\n\
             [webhook]\nALLOWED_HOST_LIST = loopback\n\
             [cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n\
             [indexer]\nISSUE_INDEXER_TYPE = db\n[queue]\nTYPE = channel\n\
             [api]\nDEFAULT_PAGING_NUM = 2\nMAX_RESPONSE_ITEMS = 2\n"
        );
        let file = home.path().join("app.ini");
        fs::write(&file, settings).unwrap();
        let gitea = |args: &[&str]| {
            let mut command = Command::new(std::env::var_os("GITEA").unwrap_or("gitea".into()));
            command
                .args(args)
                .arg("--config")
                .arg(&file)
                .current_dir(home.path())
                .env_clear();
            command.env("PATH", std::env::var_os("PATH").unwrap());
            command
                .env("HOME", home.path())
                .env("GITEA_WORK_DIR", home.path());
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        if is_root {
            for path in [home.path(), &file] {
                std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        let run = |args: &[&str]| {
            let output = gitea(args)
                .output()
                .expect("gitea is not installed: run scripts/test, or set GITEA");
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        run(&["migrate"]);
        let tokens = ["acme", "umpire", "bo"].map(|name| {
            let mail = format!("--email={name}@example.com");
            let create = [
                "admin",
                "user",
                "create",
                "--username",
                name,
                &mail,
                "--random-password",
            ];
            let said = run(&[
                &create[..],
                &["--must-change-password=false", "--access-token"],
            ]
            .concat());
            let line = said
                .lines()
                .find(|line| line.starts_with("Access token"))
                .unwrap();
            (name, line.rsplit(' ').next().unwrap().to_owned())
        });
        let log = File::create(home.path().join("log.txt")).unwrap();
        let mut web = gitea(&["web"]);
        web.stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let gitea = Gitea {
            server: web.spawn().unwrap(),
            client: client(),
            tokens: tokens.into(),
            origin,
            home,
        };
        let health = format!("{}/api/healthz", gitea.origin);
        eventually("Gitea to start", async || {
            gitea.client.get(&health).send().await.ok()
        })
        .await;
        gitea
    }

    /// The answer to a call that has to succeed.
    pub(super) async fn call(&self, user: &str, method: Method, path: &str, body: Value) -> Value {
        let answer = self.try_call(user, method, path, body).await;
        answer.unwrap_or_else(|said| panic!("{path}: {said}"))
    }

    pub(super) async fn try_call(
        &self,
        user: &str,
        method: Method,
        path: &str,
        body: Value,
    ) -> Result<Value, String> {
        let request = self
            .client
            .request(method, format!("{}/api/v1/{path}", self.origin));
        let response = request
            .bearer_auth(&self.tokens[user])
            .json(&body)
            .send()
            .await
            .unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        match status.is_success() {
            true => Ok(serde_json::from_str(&text).unwrap_or_default()),
            false => Err(format!("{status} {text}")),
        }
    }

    /// Where `user` pushes to their own repository.
    pub(super) fn remote(&self, user: &str, name: &str) -> String {
        let signed_in = self
            .origin
            .replace("://", &format!("://{user}:{}@", self.tokens[user]));
        format!("{signed_in}/{user}/{name}.git")
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
        if std::thread::panicking() {
            eprintln!(
                "{}",
                fs::read_to_string(self.home.path().join("log.txt")).unwrap_or_default()
            );
        }
    }
}

pub(super) fn client() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap()
}
