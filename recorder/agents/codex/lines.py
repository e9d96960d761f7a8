"""The fields that we read in Codex's rollouts, from 0.29 on."""

from typing import Any, Generic, TypedDict

from recorder.agents.decoding import Bulk

# Lines that hold nothing of the conversation. Any other type is counted as unknown.
BOOKKEEPING = {
    "dynamic_tools_updated",
    "id_allocation",
    "inter_agent_communication_metadata",
    "retained_context",
    "security_risk_score",
    "world_state",
}


class Part(TypedDict, Generic[Bulk], total=False):
    type: str
    text: str
    encrypted_content: str
    image_url: Bulk


class Base(TypedDict, total=False):
    # Despite its name, the id of a rollout.
    thread_id: str
    end_ordinal_exclusive: int


class Git(TypedDict, total=False):
    branch: str | None


class Kinds(TypedDict, total=False):
    content_item_kinds: list[str]


class Item(TypedDict, Generic[Bulk], total=False):
    """A response item or a completed item. Older events have the same fields."""

    type: str
    id: str | None
    role: str
    phase: str | None
    content: str | list[Part[Bulk]] | None
    summary: str | list[Part[Bulk]] | None
    internal_chat_message_metadata_passthrough: Kinds
    call_id: str | None
    name: str
    namespace: str | None
    arguments: Any
    input: Any
    action: Any
    output: Any
    status: Any
    source: Any
    command: Any
    cwd: str
    process_id: str | None
    kind: str
    exit_code: int | None
    aggregated_output: str | None
    stderr: str | None
    changes: dict[str, Any]
    server: str
    tool: str
    invocation: Any
    result: Any
    results: Any
    error: Any
    query: str
    agent_thread_id: str
    new_thread_id: str | None
    event_id: str
    text: str
    encrypted_content: str | None
    revised_prompt: str | None
    user_facing_hint: str | None
    goal: Any


class Payload(Item[Bulk], Generic[Bulk], total=False):
    item: Item[Bulk]
    turn_id: str | None
    message: str
    num_turns: int
    thread_name: str | None
    thread_settings: Any
    replacement_history: list[Item[Bulk]] | None
    model: str
    response_id: str
    usage: dict[str, Any]
    info: dict[str, Any] | None
    git: Git | None
    session_id: str | None
    forked_from_id: str | None
    parent_thread_id: str | None
    agent_path: str | None
    history_base: Base | None
    subagent_history_start_ordinal: int | None


class Metadata(TypedDict, total=False):
    compaction_output: bool


class Line(Payload[Bulk], Generic[Bulk], total=False):
    """0.29 has no envelope, so there a line is its own payload."""

    timestamp: str
    ordinal: int
    payload: Payload[Bulk]
    metadata: Metadata | None
    record_type: str
