# Set these as CI/CD variables: VIS_ARCHIVE_URL, its checksum VIS_ARCHIVE_SHA256, a provider's key, and GITLAB_TOKEN.
default:
  image: buildpack-deps:stable-scm
  before_script:
    - curl -fsSL "$VIS_ARCHIVE_URL" -o /tmp/vis.tar.gz
    - echo "$VIS_ARCHIVE_SHA256  /tmp/vis.tar.gz" | sha256sum -c
    - tar -xzf /tmp/vis.tar.gz -C /usr/local --strip-components=1

review:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    GIT_DEPTH: "0"
  script:
    - vis review --post --fail-on high --format gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

# If the tests fail, leaves a patch that makes them pass. Give this job an image that can run them.
fix:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - vis turn --name fix --verify-first --verify ./run-tests --timeout 20m "Make the tests pass."
    - vis sessions diff fix > fix.patch
  artifacts:
    paths: [fix.patch]

# Labels the open issues that have no label.
triage:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - command -v jq || (apt-get update -qq && apt-get install -qq jq)
    - 'api() { curl -fsS -H "PRIVATE-TOKEN: $GITLAB_TOKEN" "${@:2}" "$CI_API_V4_URL/projects/$CI_PROJECT_ID/$1"; }'
    - api "issues?state=opened&labels=None&per_page=100" > issues.json
    - 'jq -c ''.[] | {id: .iid, prompt: "Label this report.", input: "\(.title)\n\n\(.description)"}'' issues.json > jobs.jsonl'
    - vis batch jobs.jsonl --tools "" --schema label.schema.json --junit triage.xml --jq '"\(.client_id) \(.output.label)"' > labels
    - while read -r issue label; do api "issues/$issue" -X PUT -d "add_labels=$label" > /dev/null; done < labels
  artifacts:
    when: always
    reports:
      junit: triage.xml
