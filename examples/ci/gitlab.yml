review:
  image: buildpack-deps:stable-scm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - curl -fsSL "$VIS_ARCHIVE_URL" | tar -xz -C /usr/local --strip-components=1
  script:
    - git diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" > change.diff
    - vis turn -f change.diff --name review --allow read --schema review.schema.json "Review this change." > review.json
    - vis sessions export review --format html > review.html
  artifacts:
    paths: [review.json, review.html]
