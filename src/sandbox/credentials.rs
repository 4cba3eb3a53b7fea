//! Where programs usually keep credentials.

use std::path::PathBuf;

/// Hidden even if they do not exist, so that a turn which runs in the home folder cannot make them.
const IN_HOME: &str = ".ssh .aws .azure .gnupg .kube .docker .oci .netrc .git-credentials .npmrc .pypirc .pgpass \
                       .my.cnf .vault-token .password-store";
const DEEPER_IN_HOME: &str = ".cargo/credentials .cargo/credentials.toml .gem/credentials .local/share/keyrings \
                              .terraform.d/credentials.tfrc.json .cache/huggingface/token .codex/auth.json \
                              .claude/.credentials.json .pi/agent/auth.json .local/share/opencode/auth.json \
                              Library/Keychains";
const IN_CONFIG: &str = "gh glab-cli hub gcloud op doctl rclone git/credentials containers/auth.json sops/age \
                         io.datasette.llm/keys.json";
const NAMED_BY: &str = "GNUPGHOME DOCKER_CONFIG KUBECONFIG GH_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR NETRC \
                        AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS \
                        AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE AZURE_FEDERATED_TOKEN_FILE GOOGLE_GHA_CREDS_PATH \
                        CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE CLOUDSDK_AUTH_ACCESS_TOKEN_FILE";
/// vis reads these files itself, so a relative path is one from its own working folder.
const IDENTITY_FILES: [&str; 2] = ["ANTHROPIC_IDENTITY_TOKEN_FILE", "OPENAI_IDENTITY_TOKEN_FILE"];
const OF_CONTAINERS: &str = "/run/secrets";

pub(crate) fn paths() -> Vec<PathBuf> {
    let under = |folder: Option<PathBuf>, names: &'static str| {
        names.split_whitespace().filter_map(move |name| Some(folder.as_ref()?.join(name)))
    };
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let home = dirs::home_dir();
    let named = NAMED_BY.split_whitespace().filter_map(std::env::var_os);
    let elsewhere = under(home.clone(), DEEPER_IN_HOME)
        .chain(under(home.as_ref().map(|home| home.join(".config")), IN_CONFIG))
        .chain(under(variable("XDG_CONFIG_HOME"), IN_CONFIG))
        .chain(under(variable("CARGO_HOME"), "credentials credentials.toml"))
        .chain(named.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>()))
        .chain(IDENTITY_FILES.iter().filter_map(|name| std::path::absolute(std::env::var(name).ok()?.trim()).ok()))
        .chain([OF_CONTAINERS.into()]);
    // People point these variables at /dev/null to turn a file off.
    let existing =
        elsewhere.filter(|path| path.is_absolute() && (path.metadata()).is_ok_and(|it| it.is_file() || it.is_dir()));
    under(home, IN_HOME).chain(existing).collect()
}
