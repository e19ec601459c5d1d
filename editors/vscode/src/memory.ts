/** The rows of the memory view: what is in doubt, then each kind. */

import { join } from "node:path";
import { ThemeColor, ThemeIcon, TreeItem, Uri } from "vscode";
import type { Memory } from "./cli";
import { isInDoubt, type Project } from "./projects";
import { oneLine, tooltip } from "./text";
import { Group, leftOut } from "./tree";

const IN_DOUBT = "In doubt";
const FEW = 30;
const ICONS = {
  verified: new ThemeIcon("pass", new ThemeColor("testing.iconPassed")),
  unverified: new ThemeIcon("circle-large-outline"),
  recheck: new ThemeIcon("warning", new ThemeColor("list.warningForeground")),
  stale: new ThemeIcon("error", new ThemeColor("list.errorForeground")),
  refuted: new ThemeIcon("circle-slash"),
};

export function memoryRows({ root, memories }: Project): TreeItem[] {
  const groups = new Map<string, Memory[]>([[IN_DOUBT, []]]);
  for (const memory of memories.results) {
    const name = groupOf(memory);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(memory);
  }
  const rows = [...groups]
    .filter(([, members]) => members.length)
    .map(([name, members]) => {
      const isOpen = name === IN_DOUBT || memories.results.length <= FEW;
      const group = new Group(`${root} ${name}`, name, () => members.map((each) => row(root, each)), isOpen);
      return Object.assign(group, { description: String(members.length) });
    });
  return [...rows, ...leftOut(memories.omitted)];
}

function groupOf(memory: Memory): string {
  const name = memory.status === "refuted" ? memory.status : memory.kind.replace("-", " ");
  return isInDoubt(memory) ? IN_DOUBT : name.charAt(0).toUpperCase() + name.slice(1);
}

function row(root: string, memory: Memory): TreeItem {
  const isRule = memory.kind === "guardrail" && memory.status !== "refuted";
  const item = new TreeItem(oneLine(memory.text));
  item.description = memory.paths.join(", ");
  item.iconPath = isRule ? new ThemeIcon("shield") : ICONS[memory.status];
  item.tooltip = tooltip(memory, isRule ? "in force" : memory.status, [memory.reason, ...memory.diff]);
  if (!memory.file.startsWith("synced:")) {
    item.command = { title: "Open", command: "vscode.open", arguments: [Uri.file(join(root, memory.file))] };
  }
  return item;
}
