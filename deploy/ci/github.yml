# Comments on each conflicted pull request. Copy it to .github/workflows/umpire.yml, and set the
# variable UMPIRE_REPOSITORY to Umpire's repository, as OWNER/NAME, and UMPIRE_VERSION to a tag.
name: umpire

# A conflict starts when either branch moves. A push from a fork starts no run here, and waits for
# the schedule. No request's code is checked out or run.
on:
  push:
    branches: ["**"]
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

# Two sweeps of one repository must not overlap.
concurrency: umpire

jobs:
  sweep:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # With the name written out, one step is enough: `uses: OWNER/NAME@TAG`.
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.UMPIRE_REPOSITORY || 'set the variable UMPIRE_REPOSITORY' }}
          ref: ${{ vars.UMPIRE_VERSION }}
          path: umpire
          persist-credentials: false
      # Only rules decide. To add a model, set UMPIRE_MODEL__NAME and the provider's key in `env`.
      - uses: ./umpire
        with:
          releases: ${{ github.server_url }}/${{ vars.UMPIRE_REPOSITORY }}/releases
