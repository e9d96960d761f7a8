// session-recorder's plugin for OpenCode, which runs no commands as hooks. It tells
// hooks/record.sh of each moment. `session-recorder setup` writes this file.
//
// OpenCode gives a hook no time limit, and a throw loses the prompt or the tool's result.
// So each hook here is wrapped by `harmless`.
import { spawn } from "node:child_process"
import { homedir } from "node:os"

const ROOT = "@ROOT@"
const PATIENCE_MILLISECONDS = 6000
const SCRIPT = `trap 'exit 0' 0; root=$1 mode=$2 moment=$3 starting=$4 signs= proof= session_key= is_unheard=; set -- agent=opencode; . "$root/hooks/record.sh"`
const DATA = process.env.XDG_DATA_HOME || `${homedir()}/.local/share`

function record(payload, mode, moment) {
  return new Promise((resolve) => {
    const starting = payload.event === "start" ? "yes" : ""
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: PATIENCE_MILLISECONDS }
    const child = spawn("/bin/sh", ["-c", SCRIPT, "sh", ROOT, mode, moment, starting], options)
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.on("error", () => resolve(""))
    child.on("close", () => resolve(Buffer.concat(chunks).toString()))
    child.stdin.end(JSON.stringify(payload))
  })
}

function harmless(hook) {
  return async (...given) => {
    let timer
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MILLISECONDS)))
    await Promise.race([hook(...given).catch(() => {}), patience])
    clearTimeout(timer)
  }
}

const reminder = (text) => `<system-reminder>\n${text}\n</system-reminder>`

export const SessionRecorder = async ({ client, directory }) => {
  // One process serves many sessions. Each is { turn, answer, error, brief, running, calls, compacting }.
  const sessions = new Map()
  // Of the sessions that this process made or has met: the parent's id, if there is one.
  const parents = new Map()
  const created = new Set()
  const told = new Set()
  let queue = Promise.resolve()
  // The session that got the last prompt.
  let current

  function rootOf(id) {
    return parents.get(id) ? rootOf(parents.get(id)) : id
  }

  // Payloads are saved in order. Returns what the model is to be told.
  async function send(id, event, fields, mode, moment = "") {
    const root = rootOf(id)
    const payload = {
      session_id: root,
      agent_id: root === id ? "" : id,
      prompt_id: sessions.get(root)?.turn,
      cwd: directory,
      database: `${DATA}/opencode/opencode.db`,
      scripted: process.argv.slice(2).includes("run"),
      event,
      ...fields,
    }
    const answered = queue.then(() => record(payload, mode, moment)).catch(() => "")
    queue = answered
    const { context, systemMessage } = JSON.parse((await answered) || "{}")
    if (systemMessage) {
      client.tui.showToast({ body: { message: systemMessage, variant: "info" } }).catch(() => {})
    }
    return context
  }

  async function start(id, source) {
    sessions.get(id).brief = await send(id, "start", { source }, "answer")
  }

  // Only the end of the process is told. So a session ends once it is idle and the user has
  // turned to another, and a later prompt resumes it.
  async function end(isOver = (id) => id !== current && !sessions.get(id).running) {
    const ending = [...sessions.keys()].filter(isOver).map((id) => {
      const sent = send(id, "end", {}, "work")
      sessions.delete(id)
      created.delete(id)
      return sent
    })
    await Promise.all(ending)
  }

  async function onPrompt({ sessionID: id }, { message, parts }) {
    if (!parents.has(id)) {
      parents.set(id, (await client.session.get({ path: { id } })).data?.parentID)
    }
    if (parents.get(id)) return
    current = id
    await end()
    if (!sessions.has(id)) {
      sessions.set(id, { calls: new Set() })
      await start(id, created.has(id) ? "startup" : "resume")
    }
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
    if (!typed.length) return
    Object.assign(sessions.get(id), { turn: message.id, answer: "", error: undefined, running: true })
    sessions.get(id).calls.clear()
    const context = await send(id, "prompt", { parts: typed }, "work", "prompt")
    if (context) {
      // Parts are ordered by id, so this one comes after the prompt.
      const place = { id: `${parts.at(-1).id}0`, sessionID: id, messageID: message.id }
      parts.push({ ...place, type: "text", text: reminder(context), synthetic: true })
    }
  }

  async function onResult({ tool, sessionID, callID, args }, result) {
    const { content, metadata } = result
    const output = result.output ?? content.map((block) => block.text ?? "").join("\n\n")
    const part = { tool, callID, state: { status: "completed", input: args, output, metadata } }
    const mode = tool === "bash" && metadata?.exit ? "answer" : "save"
    told.add(callID)
    const context = await send(sessionID, "tool", { part }, mode, "tool")
    if (!context) return
    if (content) content.push({ type: "text", text: reminder(context) })
    else result.output += `\n${reminder(context)}`
  }

  async function onPart(part) {
    const session = sessions.get(part.sessionID)
    if (part.state?.status === "running") session?.calls.add(part.callID)
    else session?.calls.delete(part.callID)
    if (part.type === "text" && part.time?.end && session && !session.compacting) {
      session.answer = part.text
    } else if (part.type === "tool" && session && part.state.status === "pending") {
      session.answer = ""
    } else if (part.type === "tool" && part.state.status === "error" && !told.has(part.callID)) {
      // A tool that fails fires no other hook.
      told.add(part.callID)
      await send(part.sessionID, "tool", { part }, "save")
    }
  }

  async function onEvent({ event: { type, properties } }) {
    const id = properties.sessionID
    const session = sessions.get(id)
    if (type === "session.created") {
      parents.set(properties.info.id, properties.info.parentID)
      created.add(properties.info.id)
    } else if (type === "message.part.updated") {
      await onPart(properties.part)
    } else if (type === "session.error" && session) {
      session.error = properties.error
    } else if (type === "session.compacted" && session) {
      Object.assign(session, { compacting: false, error: undefined })
      await start(id, "compact")
    } else if (type === "session.idle" && session) {
      session.compacting = false
      // It also follows a compaction, and after Esc comes before and after the stopped call.
      if (!session.running || session.calls.size) return
      session.running = false
      const { answer, error } = session
      await send(id, "idle", { answer, error }, "work")
      await end()
    }
  }

  return {
    config: harmless(async (config) => {
      const server = { type: "local", command: [`${ROOT}/hooks/command`, "mcp", "--no-instructions"] }
      config.mcp = { "session-recorder": server, ...config.mcp }
    }),
    "shell.env": harmless(async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = rootOf(sessionID)
    }),
    "chat.message": harmless(onPrompt),
    "experimental.chat.system.transform": harmless(async ({ sessionID }, { system }) => {
      const brief = sessions.get(sessionID)?.brief
      if (brief) system.push(brief)
    }),
    "tool.execute.after": harmless(onResult),
    "experimental.session.compacting": harmless(async ({ sessionID }) => {
      if (!sessions.has(sessionID)) return
      sessions.get(sessionID).compacting = true
      await send(sessionID, "compacting", {}, "work")
    }),
    event: harmless(onEvent),
    dispose: harmless(() => end(() => true)),
  }
}
