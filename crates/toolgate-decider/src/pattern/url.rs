//! Patterns over URLs.

use toolgate_shell::{Fit, Glob, expand_braces};

use super::segments::{Contents, Depth, Rules, Segments};
use crate::path::{Address, fit};

/// What is between the brackets of `fetch(...)`: `[scheme://]host[:port][/path]`.
#[derive(Clone, Debug)]
pub struct UrlPattern(Vec<Alternative>);

#[derive(Clone, Debug)]
struct Alternative {
    scheme: Option<String>,
    /// The host begins with `*`, which stands for one label or more.
    subdomains: bool,
    labels: Vec<Glob>,
    port: Option<u16>,
    path: Segments,
}

impl UrlPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        expand_braces(text)?.iter().map(|it| Alternative::parse(it)).collect::<Result<_, _>>().map(Self)
    }

    pub fn admits(&self, address: &Address) -> bool {
        let path_fits = |path: &Segments| !address.path_is_ambiguous && path.covers(&address.path, Rules::default());
        self.0.iter().any(|it| it.serves(address) && (it.path.is_empty() || path_fits(&it.path)))
    }

    pub fn meets(&self, address: &Address) -> Fit {
        // Many servers ignore case in paths.
        let rules = Rules { ignore_case: true, dots: true, is_filter: false };
        let at_least = fit(address.path_is_ambiguous).min(Fit::Maybe);
        let on_host = self.0.iter().filter(|it| it.serves(address));
        on_host
            .map(|it| it.path.meets(&address.path, Depth::Fixed, Contents::Ignored, rules).max(at_least))
            .max()
            .unwrap_or(Fit::No)
    }

    /// Whether this is `*`, which meets even a URL that cannot be known.
    pub fn is_everything(&self) -> bool {
        self.0.iter().any(|it| it.labels.is_empty() && it.scheme.is_none() && it.port.is_none() && it.path.is_empty())
    }
}

impl Alternative {
    fn parse(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.split_once("://").map_or((None, text), |(scheme, rest)| (Some(scheme), rest));
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        if authority.contains('@') || path.contains('#') || (path.contains('?') && path.contains('=')) {
            return Err("a URL pattern has only a scheme, host, port and path".into());
        }
        let (host, port) = match authority.rsplit_once(':') {
            _ if authority.ends_with(']') => (authority, None),
            Some((host, "*")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().map_err(|_| format!("`{port}` is not a port"))?)),
            None => (authority, None),
        };
        let is_numeric = host.starts_with(|c: char| c.is_ascii_digit()) && !host.contains(char::is_alphabetic);
        let is_block = !path.is_empty() && port.is_none() && path.parse::<u8>().is_ok();
        if is_numeric && (is_block || (host.contains('*') && host.split('.').count() != 4)) {
            return Err("a range of addresses is written with all four parts, as in 10.1.*.*".into());
        }
        let named = if host == "*" { None } else { Some(host.strip_prefix("*.").unwrap_or(host)) };
        Ok(Self {
            scheme: scheme.filter(|scheme| *scheme != "*").map(str::to_lowercase),
            subdomains: named != Some(host),
            labels: named.map(labels).transpose()?.unwrap_or_default(),
            port,
            path: Segments::parse(&Vec::from_iter(path.split('/')))?,
        })
    }

    fn serves(&self, address: &Address) -> bool {
        let mut labels = address.host.rsplit('.');
        self.scheme.as_ref().is_none_or(|scheme| *scheme == address.scheme)
            && self.port.is_none_or(|port| Some(port) == address.port)
            && self.labels.iter().rev().all(|glob| labels.next().is_some_and(|label| glob.matches(label, true)))
            && labels.next().is_some() == self.subdomains
    }
}

fn labels(host: &str) -> Result<Vec<Glob>, String> {
    let has_wildcards = host.contains(['*', '?']) || (host.contains('[') && !host.contains(':'));
    let host = if has_wildcards {
        host.trim_end_matches('.').to_owned()
    } else {
        Glob::escape(&Address::canonical_host(host).ok_or_else(|| format!("`{host}` is not a host"))?)
    };
    host.split('.').map(Glob::parse).collect()
}
