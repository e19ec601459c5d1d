/** The status bar item, which says what needs the user. */

import { type Disposable, StatusBarAlignment, type TreeItem, type TreeView, window } from "vscode";
import { isInDoubt, type Projects } from "./projects";

export function showStatus(projects: Projects, queue: TreeView<TreeItem>): Disposable[] {
  const item = window.createStatusBarItem("waypost", StatusBarAlignment.Left);
  item.name = "Waypost";
  item.command = "workbench.view.extension.waypost";
  const update = () => {
    const waiting = projects.all.reduce((sum, { proposals }) => sum + proposals.results.length + proposals.omitted, 0);
    const memories = projects.all.flatMap((each) => each.memories.results);
    const doubtful = memories.filter(isInDoubt).length;
    const problem = projects.all.find((each) => each.problem)?.problem;
    const needs = [waiting && `${waiting} to review`, doubtful && `${doubtful} in doubt`].filter(Boolean);
    item.text = `$(${problem ? "error" : "milestone"}) ${needs.join(", ") || "Waypost"}`;
    item.tooltip = problem ?? `Waypost: ${memories.length} in memory`;
    queue.badge = { value: waiting, tooltip: `${waiting} to review` };
    if (projects.all.length) item.show();
    else item.hide();
  };
  return [item, projects.onDidChange(update)];
}
