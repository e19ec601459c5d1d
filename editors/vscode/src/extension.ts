/** Puts the parts together. The language server says which projects are open, and when they change. */

import { commands, type ExtensionContext, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { startClient } from "./client";
import { Dashboards } from "./dashboard";
import { memoryRows } from "./memory";
import { Projects } from "./projects";
import { rememberHere } from "./remember";
import { decide, proposalRows, review } from "./review";
import { showStatus } from "./status";
import { complain } from "./text";
import { ProjectTree } from "./tree";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const projects = new Projects();
  const dashboards = new Dashboards();
  const queue = window.createTreeView("waypost.review", { treeDataProvider: new ProjectTree(projects, proposalRows) });
  const actions: Record<string, (row?: unknown) => Promise<unknown>> = {
    "waypost.approve": (row) => decide("approve", row),
    "waypost.reject": (row) => decide("reject", row),
    "waypost.readProposal": review,
    "waypost.rememberHere": () => rememberHere(client),
    "waypost.dashboard": () => dashboards.open(projects.all),
    "waypost.refresh": () => projects.load(),
    "waypost.restart": () => connect(projects),
  };
  context.subscriptions.push(
    dashboards,
    queue,
    window.createTreeView("waypost.memory", { treeDataProvider: new ProjectTree(projects, memoryRows) }),
    ...showStatus(projects, queue),
    ...Object.entries(actions).map(([name, act]) => commands.registerCommand(name, (row) => act(row).catch(complain))),
    projects.onDidChange(() => client && setState(projects.all.length ? "ready" : "unused")),
    window.onDidChangeWindowState(({ active }) => active && projects.load()), // agents edit closed files too
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("waypost") && connect(projects)),
  );
  await connect(projects);
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  await running?.dispose();
}

/** A failure shows in the view and not as a notification, since most windows have no use for Waypost. */
async function connect(projects: Projects): Promise<void> {
  try {
    await deactivate();
    client = await startClient((roots) => projects.load(roots));
  } catch (error) {
    console.warn(error);
    await projects.load([]);
    setState("missing");
  }
}

function setState(state: "ready" | "unused" | "missing"): void {
  void commands.executeCommand("setContext", "waypost.state", state);
}
