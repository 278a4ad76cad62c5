# Runs a suite in eight shards, joins them into one run, and gates on that run.
# Copy it to .github/workflows/. To use another number of shards, change only the list in `matrix`.
name: odyssey-sharded

on:
  schedule:
    - cron: "41 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # The URL that you install pytest-odyssey from, such as git+https://HOST/PATH@COMMIT. Name a commit: shards of
  # different versions cannot be merged.
  ODYSSEY_SOURCE: ${{ vars.ODYSSEY_SOURCE }}
  AGENT: agent:Agent
  SUITE: task_suites/neo
  CONCURRENCY: "8"
  FAIL_UNDER: "0.5"
  BASELINE: odyssey-baseline.jsonl

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: |
          python -m pip install "pytest-odyssey @ ${ODYSSEY_SOURCE:?set this repository variable}"
          if [ -f requirements.txt ]; then python -m pip install -r requirements.txt; fi
      - name: Let the agent be confined
        # Ubuntu withholds the user namespaces in which the answers are hidden from the agent.
        run: |
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || echo "::warning::The agent may not be confined."
          fi
      - name: Run the shard
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ODYSSEY_SEED: ${{ secrets.ODYSSEY_SEED }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # With a floor of 0, failed tasks do not fail the shard. The gate is on the whole run.
        run: |
          python -m pytest "$SUITE" --odyssey-concurrency="$CONCURRENCY" --odyssey-agent="$AGENT" --odyssey-fail-under=0 \
            --odyssey-shard="$SHARD/$SHARDS" --odyssey-report="shards/shard-$SHARD"
      - name: Choose what to upload
        if: always()
        env:
          ODYSSEY_SEED: ${{ secrets.ODYSSEY_SEED }}
          RUN: shards/shard-${{ matrix.shard }}
        # Under a secret seed the episodes and the page hold the answers, so they go up only encrypted. To read them:
        #   openssl enc -d -aes-256-cbc -pbkdf2 -iter 1000000 -pass env:ODYSSEY_SEED -in whole.tar.gz.enc | tar xz
        run: |
          if [ ! -f "$RUN/run.json" ]; then exit 0; fi
          mkdir -p reports/upload
          if ! grep -q '"seed": "secret:' "$RUN/run.json"; then cp -R "$RUN/." reports/upload; exit 0; fi
          find "$RUN" -maxdepth 1 -type f ! -name index.html -exec cp {} reports/upload ';'
          if [ -n "$ODYSSEY_SEED" ]; then
            tar czf - -C "$RUN" . |
              openssl enc -aes-256-cbc -pbkdf2 -iter 1000000 -pass env:ODYSSEY_SEED -out reports/upload/whole.tar.gz.enc
          fi
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: reports/upload
          overwrite: true # for a job that is run again

  # Make this the required check. It also runs after a shard has failed, since a skipped check counts as passed.
  gate:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: python -m pip install "pytest-odyssey @ ${ODYSSEY_SOURCE:?set this repository variable}"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - name: Merge and gate
        run: |
          gates=("--fail-under=$FAIL_UNDER")
          if [ -f "$BASELINE" ]; then gates+=("--baseline=$BASELINE"); fi
          odyssey merge shards/* --report=reports/ci "${gates[@]}"
      - name: Show the summary
        if: always()
        run: if [ -f reports/ci/summary.md ]; then cat reports/ci/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: odyssey-run-${{ github.run_attempt }}
          path: reports/ci
          if-no-files-found: ignore
