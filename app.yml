# The manifest that the set-up page registers. GitHub reads it once: change an existing App in its settings.
# The page adds the webhook's address, and a home page on GitHub unless you name one here as `url`.
name: PatchPilot
description: Turns a labelled issue into a pull request, but only with a test that fails before the fix and passes after it.
public: false

default_events:
  - issues # the label starts a run; removing it, or closing the issue, cancels
  - issue_comment # commands
  - pull_request # a closed one cancels its runs, and is counted
  - pull_request_review # requested changes
  - workflow_run # the repository's own CI; check_run comes with the checks permission
  - status # CI that reports by commit status

default_permissions:
  metadata: read # whether the person who asks has write access
  contents: write # clone; commit to patchpilot/* branches
  issues: write # the status and the failed hypotheses
  pull_requests: write
  checks: write # the proof, as a check on the commit
  actions: read # the log of a workflow that fails on the bot's pull request
  statuses: read
