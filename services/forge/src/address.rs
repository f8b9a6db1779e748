//! From a repository's page to its API and its git address.

use anyhow::{Context, ensure};
use url::Url;

use crate::config::{ForgeConfig, Kind};

/// The token goes to these two addresses and to no other, whatever the forge answers.
#[derive(Clone, Debug)]
pub struct Address {
    pub kind: Kind,
    /// With no slash at its end.
    pub(crate) api: String,
    /// With no slash or `.git` at its end.
    pub page: String,
    /// Such as `acme/shop`.
    pub path: String,
}

impl Address {
    pub fn parse(page: &str, config: &ForgeConfig) -> anyhow::Result<Address> {
        let url = web(page).context("the repository's address")?;
        let host = url.host_str().unwrap_or_default();
        let known = match host {
            "github.com" => Some(Kind::GitHub),
            "gitlab.com" => Some(Kind::GitLab),
            "codeberg.org" => Some(Kind::Gitea),
            _ => None,
        };
        let kind = config.kind.or(known).with_context(|| {
            format!("say which forge {host} is with --forge github, gitlab, gitea or forgejo")
        })?;
        let api = config.api_url.as_deref().filter(|it| !it.is_empty());
        let api = api.map(web).transpose().context("the API's address")?;
        let origin = url.origin().ascii_serialization();
        let whole = url.path().trim_end_matches('/');
        let whole = whole.strip_suffix(".git").unwrap_or(whole);
        // A forge may be served from a folder. Where groups nest, only the API's address shows it.
        let folder = match kind {
            Kind::GitHub => "",
            Kind::Gitea => whole.rsplitn(3, '/').nth(2).unwrap_or_default(),
            Kind::GitLab => (api.as_ref())
                .and_then(|api| api.path().trim_end_matches('/').strip_suffix("/api/v4"))
                .filter(|folder| whole.starts_with(&format!("{folder}/")))
                .unwrap_or_default(),
        };
        let path = whole[folder.len()..].trim_start_matches('/');
        let names = Vec::from_iter(path.split('/'));
        ensure!(
            (names.len() == 2 || kind == Kind::GitLab && names.len() > 2)
                && !names.iter().any(|name| ["", "-"].contains(name)),
            "{url} is not a repository's page, such as {origin}/acme/shop"
        );
        let usual = match kind {
            Kind::GitHub if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            Kind::GitHub => format!("{origin}/api/v3"),
            Kind::GitLab => format!("{origin}/api/v4"),
            Kind::Gitea => format!("{origin}{folder}/api/v1"),
        };
        Ok(Address {
            kind,
            page: format!("{origin}{whole}"),
            path: path.to_owned(),
            api: api.map_or(usual, |api| api.as_str().trim_end_matches('/').to_owned()),
        })
    }

    pub(crate) fn git(&self) -> String {
        format!("{}.git", self.page)
    }

    /// Whether `remote` is an address of this repository, over HTTP or SSH.
    pub fn is_at(&self, remote: &str) -> bool {
        let with_scheme = match remote.contains("://") {
            true => remote.to_owned(),
            false => format!("ssh://{}", remote.replacen(':', "/", 1)),
        };
        let (Ok(remote), Ok(page)) = (Url::parse(&with_scheme), Url::parse(&self.page)) else {
            return false;
        };
        let path = remote.path().trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        let is_same = |own: &str| own.eq_ignore_ascii_case(path);
        remote.host_str() == page.host_str() && (is_same(&self.path) || is_same(&page.path()[1..]))
    }

    /// Whether one token and one webhook secret can serve both.
    pub fn shares_a_forge_with(&self, other: &Address) -> bool {
        let root = |it: &Address| it.page.strip_suffix(&it.path).map(str::to_owned);
        self.kind == other.kind && root(self) == root(other)
    }
}

/// No error repeats the address, which may hold a password.
fn web(address: &str) -> anyhow::Result<Url> {
    let url = Url::parse(address.trim()).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.context("it must start with https:// or http://")?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "it holds a user or a password; the token goes in UMPIRE_FORGE_TOKEN"
    );
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(page: &str, kind: Option<Kind>, api: Option<&str>) -> anyhow::Result<Address> {
        let config = ForgeConfig {
            kind,
            api_url: api.map(str::to_owned),
            ..ForgeConfig::default()
        };
        Address::parse(page, &config)
    }

    #[test]
    fn a_page_gives_the_api_and_the_path() {
        let api = Some("https://x.test/lab/api/v4/");
        let cases = [
            ("https://github.com/a/b.git/", None, None),
            ("https://x.test/a/b", Some(Kind::GitHub), None),
            ("https://gitlab.com/a/b/c", None, None),
            ("https://x.test/lab/a/b", Some(Kind::GitLab), api),
            ("http://x.test:3000/tea/a/b", Some(Kind::Gitea), None),
        ];
        let found = cases.map(|(page, kind, api)| {
            let address = parsed(page, kind, api).unwrap();
            format!("{} {}", address.api, address.path)
        });
        let expected = [
            "https://api.github.com a/b",
            "https://x.test/api/v3 a/b",
            "https://gitlab.com/api/v4 a/b/c",
            "https://x.test/lab/api/v4 a/b",
            "http://x.test:3000/tea/api/v1 a/b",
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_wrong_address_says_what_is_wrong_and_repeats_no_password() {
        for (page, words) in [
            ("git@github.com:a/b.git", "must start with https://"),
            ("https://me:hunter2@github.com/a/b", "UMPIRE_FORGE_TOKEN"),
            ("https://github.com/a/b/pull/7", "not a repository's page"),
            ("https://gitlab.com/a/b/-/tree/main", "not a repository's"),
            ("https://codeberg.org/a", "not a repository's page"),
            ("https://x.test/a/b", "--forge"),
        ] {
            let error = format!("{:#}", parsed(page, None, None).unwrap_err());
            assert!(
                error.contains(words) && !error.contains("hunter2"),
                "{error}"
            );
        }
    }

    #[test]
    fn a_repository_is_known_by_any_of_its_remotes() {
        let address = parsed("https://github.com/Acme/shop", None, None).unwrap();
        assert!(address.is_at("git@github.com:acme/shop.git"));
        assert!(address.is_at("https://me:x@github.com/acme/shop"));
        assert!(!address.is_at("https://github.com/other/shop"));
        assert!(!address.is_at("https://x.test/acme/shop"));
    }
}
