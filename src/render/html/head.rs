//! How every page begins.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest, Sha256};

const STYLE: &str = include_str!("page.css");

/// All that comes before the content. `title` and `meta` are HTML.
pub fn head(title: &str, meta: &str, more_style: &str) -> String {
    let style = [STYLE, more_style].concat();
    let style_hash = BASE64_STANDARD.encode(Sha256::digest(&style));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{style_hash}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
{meta}<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
"#
    )
}
