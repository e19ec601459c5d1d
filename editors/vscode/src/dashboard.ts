/** One `waypost ui` for each project, for as long as the window is open. */

import { type ChildProcess, spawn } from "node:child_process";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { env, UIKind, Uri, window } from "vscode";
import { asTheUser, program } from "./cli";
import type { Project } from "./projects";

export class Dashboards {
  private readonly running = new Map<string, { server: ChildProcess; address: Promise<string> }>();

  async open(projects: Project[]): Promise<void> {
    if (!projects.length) throw new Error("No open folder uses Waypost. Run `waypost init` at a repository's root.");
    const choices = projects.map(({ root }) => ({ label: basename(root), description: root }));
    const choice = choices.length > 1 ? await window.showQuickPick(choices, { title: "Which project?" }) : choices[0];
    if (!choice) return;
    const root = choice.description;
    const address = await (this.running.get(root)?.address ?? this.start(root));
    // An editor in a browser would open it through a proxy, and the dashboard answers only at its own address.
    await (env.uiKind === UIKind.Web ? offerToCopy(address) : env.openExternal(Uri.parse(address)));
  }

  dispose(): void {
    for (const { server } of this.running.values()) server.kill();
  }

  private start(root: string): Promise<string> {
    const server = spawn(program(), ["-C", root, "ui", "--port", "0", "--no-open"], asTheUser());
    const address = new Promise<string>((resolve, reject) => {
      let complaint = "";
      const ended = (error: Error) => {
        this.running.delete(root);
        reject(error);
      };
      server.stderr.on("data", (chunk) => (complaint = `${complaint}${chunk}`.slice(-1000)));
      server.on("error", ended).on("close", () => ended(new Error(complaint.trim() || "The dashboard stopped.")));
      createInterface(server.stdout).on("line", (line) => {
        const found = /http:\/\/\S+/.exec(line);
        if (found) resolve(found[0]);
      });
    });
    this.running.set(root, { server, address });
    return address;
  }
}

async function offerToCopy(address: string): Promise<void> {
  const news = `The dashboard is at port ${new URL(address).port} of the workspace's machine.`;
  if (await window.showInformationMessage(news, "Copy Its Address")) await env.clipboard.writeText(address);
}
