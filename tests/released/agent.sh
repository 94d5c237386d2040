# Stands in for a model. It notes each task beside itself, and cannot do the later ones while `offline` lies there.
here=$(dirname "$0")
prompt=$(cat)
echo "$LEARNINGS_TASK" >> "$here/calls"
case "$LEARNINGS_TASK" in
    send | draft) test -e "$here/offline" && exit 1 ;;
esac
case "$LEARNINGS_TASK" in
    research) echo '{"kind": "skill", "name": "words", "notes": "Split at spaces"}' > design.json ;;
    draft) echo '{"description": "Count words.", "instructions": "Count the words, and give the number."}' > spec.json ;;
    write) echo '<idea>Ask for the tag</idea><variant>Write a subject line with a TAG.</variant>' ;;
    case) case "$prompt" in *TAG*) echo '[news] Hello' ;; *) echo 'Hello' ;; esac ;;
    stray) echo 'Out of scope.' > elsewhere.md ;;
    interrupt) kill -INT "$PPID" && sleep 30 ;;
    *) echo 'Done.' > "$LEARNINGS_TASK.md" && echo '{"ok": true, "final": "Done.", "usage": {"total": 9}, "costUsd": 0.5}' ;;
esac
