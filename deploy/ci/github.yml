# Reports Umpire's verdict on a conflicted pull request, in the run's summary.
# Copy it to .github/workflows/umpire.yml, and set the variable UMPIRE_GIT to Umpire's git URL
# and UMPIRE_REV to the commit to install.
name: umpire

# GitHub starts no `pull_request` run for a request that conflicts. `pull_request_target` runs with
# the repository's secrets, so the request's commits are only fetched, never checked out or run.
on:
  pull_request_target:
    types: [opened, reopened, synchronize]

permissions:
  contents: read

jobs:
  verdict:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/umpire
          key: umpire-${{ vars.UMPIRE_REV }}
      - name: Install Umpire
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          UMPIRE_GIT: ${{ vars.UMPIRE_GIT }}
          UMPIRE_REV: ${{ vars.UMPIRE_REV }}
        run: cargo install --locked --git "$UMPIRE_GIT" --rev "$UMPIRE_REV"
      - name: Judge
        # Only rules decide. To add a model, set UMPIRE_MODEL__NAME and the provider's key here.
        env:
          TARGET: origin/${{ github.base_ref }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          git fetch --quiet origin "refs/pull/$NUMBER/head"
          if git merge-tree --write-tree "$TARGET" FETCH_HEAD > /dev/null; then
            echo "The request does not conflict." >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          status=0
          umpire resolve --target "$TARGET" --source FETCH_HEAD > "$RUNNER_TEMP/verdict" || status=$?
          # The indent makes a code block that the request's own text cannot end.
          sed 's/^/    /' "$RUNNER_TEMP/verdict" >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
