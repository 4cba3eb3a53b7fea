# vis's own --jq runs this on its record, so a runner needs no jq.
# It prints the record, a line of facts for the script, and then the lines for $GITHUB_OUTPUT.
(if (.files_changed // []) == [] then "-" else .session_id end) as $changed_session
| (has("findings") and (all(.skipped[]; .reason != "failed") or any(.turns[]; .output != null))) as $has_review
| tojson,
  "\($changed_session) \($has_review)",
  "answer<<\($delimiter)", (.summary // .answer // ""), $delimiter,
  "value=\(if has("findings") then .findings else .output end | if . == null then "" else tojson end)",
  "cost=\(.cost_usd // "")"
