//! URLs, reduced to what rules compare.

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::place::Segment;

#[derive(Clone, Debug)]
pub struct Address {
    pub scheme: String,
    /// In lower case and Punycode, with no final dot; an IP address in its usual form.
    pub host: String,
    pub port: Option<u16>,
    pub path: Vec<Segment>,
    /// Servers differ on where the path leads, as with an encoded `/`.
    pub path_is_ambiguous: bool,
}

/// Where a URL points.
pub enum Destination {
    Remote(Address),
    File(String),
    Unknown,
}

impl Destination {
    pub fn of(text: &str) -> Self {
        // Browsers and curl read these differently, so they could each reach another host.
        let authority =
            text.split_once("//").map_or(text, |(_, rest)| rest.split(['/', '?', '#']).next().unwrap_or(rest));
        let is_contested =
            authority.contains('\\') || authority.matches('@').count() > 1 || text.contains(char::is_control);
        if is_contested {
            return Self::Unknown;
        }
        let Ok(url) = Url::parse(text) else { return Self::Unknown };
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        if url.scheme() == "file" {
            return Self::File(decode(url.path()));
        }
        let Some(host) = url.host_str().and_then(Address::canonical_host) else {
            return Self::Unknown;
        };
        let path: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).map(decode).collect();
        Self::Remote(Address {
            scheme: url.scheme().into(),
            host,
            port: url.port_or_known_default(),
            path_is_ambiguous: path.iter().any(|part| part.contains(['/', '\\', ';']) || part.starts_with("..")),
            path: path.into_iter().map(|name| Segment::Name(name.into())).collect(),
        })
    }
}

impl Address {
    pub fn canonical_host(text: &str) -> Option<String> {
        Some(match Host::parse(text).ok()? {
            Host::Domain(name) => name.trim_end_matches('.').into(),
            Host::Ipv6(address) => address.to_ipv4_mapped().map_or_else(|| format!("[{address}]"), |it| it.to_string()),
            Host::Ipv4(address) => address.to_string(),
        })
    }

    /// The URL without its credentials and query, which may hold secrets.
    pub fn show(&self) -> String {
        let port = match (self.scheme.as_str(), self.port) {
            (_, None) | ("http" | "ws", Some(80)) | ("https" | "wss", Some(443)) => String::new(),
            (_, Some(port)) => format!(":{port}"),
        };
        let path = self.path.iter().map(Segment::text).collect::<Vec<_>>().join("/");
        format!("{}://{}{port}/{path}", self.scheme, self.host)
    }
}
