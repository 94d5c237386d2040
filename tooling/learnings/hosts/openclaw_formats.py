"""What OpenClaw expects of a hook or a plugin: the names of its files, and the events that it can listen to."""

HOOK_FILE = "HOOK.md"
MANIFEST = "openclaw.plugin.json"
HANDLER_FILES = ("handler.ts", "handler.js", "index.ts", "index.js")  # OpenClaw takes the first
# With these OpenClaw would run a file other than the one that the trial loads.
OTHER_ENTRIES = ("runtimeExtensions", "setupEntry", "runtimeSetupEntry")
# With one of these at its top, OpenClaw would install a hook as another host's plugin bundle.
BUNDLE_MARKS = (
    *("skills", "commands", "agents", "hooks", "settings.json", "plugin.json", ".mcp.json", ".lsp.json"),
    *(".claude-plugin", ".codex-plugin", ".cursor-plugin"),
)

HOOK_EVENTS = (
    *("command", "command:new", "command:reset", "command:stop", "agent", "agent:bootstrap"),
    *("session", "session:auto-reset", "session:compact:before", "session:compact:after", "session:patch"),
    *("gateway", "gateway:startup", "gateway:shutdown", "gateway:pre-restart"),
    *("message", "message:received", "message:transcribed", "message:preprocessed", "message:sent"),
)
# OpenClaw withholds these from a plugin until its configuration grants them.
CONVERSATION_EVENTS = (
    *("before_model_resolve", "agent_turn_prepare", "before_prompt_build", "before_agent_reply", "llm_input"),
    *("llm_output", "before_agent_finalize", "agent_end", "before_agent_run"),
)
PLUGIN_EVENTS = (
    *CONVERSATION_EVENTS,
    *("before_tool_call", "after_tool_call", "tool_result_persist", "resolve_exec_env", "before_message_write"),
    *("model_call_started", "model_call_ended", "before_compaction", "after_compaction", "before_reset"),
    *("inbound_claim", "channel_pairing_requested", "message_received", "message_sending", "message_sent"),
    *("reply_payload_sending", "before_dispatch", "reply_dispatch", "session_start", "session_end"),
    *("subagent_delivery_target", "subagent_spawned", "subagent_progress", "subagent_ended", "before_install"),
    *("gateway_start", "gateway_stop", "heartbeat_prompt_contribution", "cron_reconciled", "cron_changed"),
    *("skill_proposal_evaluate", "skill_proposal_changed", "skill_changed"),
)
EVENTS = {"hook": HOOK_EVENTS, "plugin": PLUGIN_EVENTS}
