name: Umpire
description: Judges a repository's conflicted pull requests, and comments on each
branding:
  icon: git-merge
  color: blue

inputs:
  token:
    description: >-
      For the API and for git. A push with the job's own token starts no CI, so `push` needs an
      app's or a user's
    default: ${{ github.token }}
  push:
    description: "`none` only comments, `branch` puts a candidate on a branch of Umpire's own, and `request` updates the request's branch"
    default: none
  shape:
    description: "A candidate's history: `merge`, `rebase` or `squash`"
    default: merge
  forge:
    description: "`github`, or `gitea` or `forgejo` on their runners"
    default: github
  releases:
    description: The address of Umpire's releases. By default, those of the repository that this action comes from
    default: ""
  version:
    description: The release's tag. By default, that of this action's own version
    default: ""

runs:
  using: composite
  steps:
    - name: Install Umpire
      shell: bash
      env:
        HOME_REPOSITORY: ${{ github.action_repository }}
        RELEASES: ${{ inputs.releases }}
        TAG: ${{ inputs.version }}
      run: |
        : "${RELEASES:=$GITHUB_SERVER_URL/${HOME_REPOSITORY:?a local copy of this action needs the input releases}/releases}"
        : "${TAG:=v$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")}"
        "$GITHUB_ACTION_PATH/scripts/install-release" "$RELEASES/download/$TAG" "$RUNNER_TEMP/umpire"
        echo "$RUNNER_TEMP/umpire" >> "$GITHUB_PATH"
    - name: Sweep
      shell: bash
      env:
        UMPIRE_FORGE_TOKEN: ${{ inputs.token }}
        FORGE: ${{ inputs.forge }}
        PUSH: ${{ inputs.push }}
        SHAPE: ${{ inputs.shape }}
      run: |
        umpire forge sweep "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --forge "$FORGE" \
          --api-url "$GITHUB_API_URL" --push "$PUSH" --shape "$SHAPE" --state "$RUNNER_TEMP/umpire-state"
