# Reports Umpire's verdict on a conflicted merge request, in the job's log and as an artifact.
# Include it from .gitlab-ci.yml, and set the variable UMPIRE_GIT to Umpire's git URL and
# UMPIRE_REV to the commit to install.
umpire:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # Only rules decide. To add a model, set UMPIRE_MODEL__NAME and the provider's key as variables.
  variables:
    GIT_DEPTH: "0"
  cache:
    key: umpire-$UMPIRE_REV
    paths: [.umpire-install/]
  before_script:
    - cargo install --locked --root .umpire-install --git "$UMPIRE_GIT" --rev "$UMPIRE_REV"
    - export PATH="$PWD/.umpire-install/bin:$PATH"
  script:
    - |
      git fetch --quiet origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      if git merge-tree --write-tree FETCH_HEAD "$CI_COMMIT_SHA" > /dev/null; then
        echo "The request does not conflict." | tee umpire-verdict.txt
        exit 0
      fi
      status=0
      umpire resolve --target FETCH_HEAD --source "$CI_COMMIT_SHA" > umpire-verdict.txt || status=$?
      cat umpire-verdict.txt
      exit "$status"
  # An escalation is a warning. A fault, which exits 2, fails the job.
  allow_failure:
    exit_codes: [1]
  artifacts:
    when: always
    expose_as: Umpire verdict
    paths: [umpire-verdict.txt]
