#!/usr/bin/env bash
# The step of action.yml that runs `legs`. Its inputs are variables, so no shell reads their text.
set -euo pipefail

out=$RUNNER_TEMP/legs/out
arguments=()
while IFS= read -r line; do
  [[ -z $line ]] || arguments+=("$line")
done <<<"${LEGS_ARGUMENTS//$'\r'/}"

if [[ $LEGS_RANGE == ... ]]; then
  echo "::error::This is no pull request, so the action needs a range."
  exit 2
fi

rm -f "$out/summary.md"
status=0
"$RUNNER_TEMP/legs/bin/legs" --revert="$LEGS_RANGE" --root="$LEGS_ROOT" --out="$out" --annotations \
  ${arguments[@]+"${arguments[@]}"} || status=$?
if [[ -f $out/summary.md ]]; then
  cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
else
  printf '## Legs\n\nThe run failed, and its log says why. Has the checkout fetch-depth 0?\n' >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
