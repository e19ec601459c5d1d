// Written by `waypost init`. OpenCode has no command hooks, so this plugin passes its events to Waypost.
import { execFile } from "node:child_process"

const [PROGRAM, ...LAUNCH] = ["waypost"]

export const Waypost = async ({ directory }) => {
  const briefs = new Map() // session -> the brief, which goes into each request's system prompt
  const parents = new Map() // a subagent's session -> the user's session
  const contexts = new Map() // session -> tokens used, and the size of the window
  let pending = Promise.resolve()

  // Calls run in order and never fail: without Waypost, the agent just goes on.
  const hook = (name, session, payload) => {
    const parent = parents.get(session)
    const about = { cwd: directory, session_id: parent ?? session, agent_id: parent && session }
    const run = (resolve) => {
      const child = execFile(PROGRAM, [...LAUNCH, "hook", "opencode", name], { timeout: 10000 }, (_, reply) => {
        try {
          const { additionalContext, reason } = JSON.parse(reply)
          resolve(additionalContext ?? reason)
        } catch {
          resolve("")
        }
      })
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ ...payload, ...about, context: contexts.get(session) }))
    }
    pending = pending.then(() => new Promise(run)).catch(() => "")
    return pending
  }
  const brief = async (name, session, payload) => {
    const text = parents.has(session) ? "" : await hook(name, session, payload)
    // A nudge adds to the brief; a newer brief replaces it.
    if (text) briefs.set(session, text.startsWith("Waypost: your") ? `${briefs.get(session) ?? ""}\n${text}` : text)
  }
  const gauge = (session, reading) => contexts.set(session, { ...contexts.get(session), ...reading })

  return {
    "chat.message": (input, output) => brief("chat.message", input.sessionID, { input, output }),
    "experimental.chat.system.transform": async (input, output) => {
      await pending
      gauge(input.sessionID, { window: input.model?.limit?.context })
      if (briefs.has(input.sessionID)) output.system.push(briefs.get(input.sessionID))
    },
    "tool.execute.before": async (input, output) => {
      const objection = await hook("tool.execute.before", input.sessionID, { input, output })
      if (objection) throw new Error(objection) // the one way that a plugin can deny
    },
    "tool.execute.after": async (input, output) => {
      const text = await hook("tool.execute.after", input.sessionID, { input, output })
      if (text && typeof output.output === "string") output.output += `\n\n${text}`
      else if (text) output.content?.push({ type: "text", text })
    },
    "experimental.session.compacting": async (input) => {
      await hook("experimental.session.compacting", input.sessionID, { input })
    },
    event: async ({ event }) => {
      const { sessionID, info } = event.properties ?? {}
      if (event.type === "session.created" && info.parentID) {
        parents.set(info.id, parents.get(info.parentID) ?? info.parentID)
      } else if (event.type === "message.updated" && info.tokens?.total) {
        gauge(info.sessionID, { used: info.tokens.total })
      } else if (["session.created", "session.compacted", "session.error", "session.idle"].includes(event.type)) {
        await brief(event.type, sessionID ?? info?.id, event)
      }
    },
    dispose: () => pending,
  }
}
