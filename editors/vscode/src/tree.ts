/** A view of the open projects, with a row for each only when there are several. */

import { basename } from "node:path";
import { type Event, ThemeIcon, type TreeDataProvider, TreeItem, TreeItemCollapsibleState } from "vscode";
import type { Project, Projects } from "./projects";

export class Group extends TreeItem {
  constructor(
    id: string,
    label: string,
    readonly children: () => TreeItem[],
    isOpen: boolean,
  ) {
    super(label, isOpen ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.Collapsed);
    this.id = id;
  }
}

export class ProjectTree implements TreeDataProvider<TreeItem> {
  readonly onDidChangeTreeData: Event<void>;

  constructor(
    private readonly projects: Projects,
    private readonly rowsOf: (project: Project) => TreeItem[],
  ) {
    this.onDidChangeTreeData = projects.onDidChange;
  }

  getTreeItem(item: TreeItem): TreeItem {
    return item;
  }

  getChildren(parent?: TreeItem): TreeItem[] {
    if (parent) return parent instanceof Group ? parent.children() : [];
    const rows = (project: Project) => (project.problem ? [notice(project.problem, "error")] : this.rowsOf(project));
    const { all } = this.projects;
    if (all.length === 1) return all.flatMap(rows);
    const groups = all.map((each) => new Group(each.root, basename(each.root), () => rows(each), true));
    return groups.filter((group) => group.children().length);
  }
}

export function leftOut(count: number): TreeItem[] {
  return count ? [notice(`${count} more are in the dashboard`, "ellipsis")] : [];
}

function notice(text: string, icon: string): TreeItem {
  return Object.assign(new TreeItem(text), { iconPath: new ThemeIcon(icon) });
}
