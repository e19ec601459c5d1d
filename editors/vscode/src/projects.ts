/** What the command line last said about each open project. */

import { EventEmitter } from "vscode";
import { ask, type Listing, type Memory, type Proposal } from "./cli";

const EVERYTHING = ["--limit", "100000"];
const NOTHING = { results: [], omitted: 0 };

export interface Project {
  root: string;
  memories: Listing<Memory>;
  proposals: Listing<Proposal>;
  problem?: string;
}

/** A guardrail that some code breaks still stands. */
export function isInDoubt(memory: Memory): boolean {
  return (memory.status === "recheck" || memory.status === "stale") && memory.kind !== "guardrail";
}

export class Projects {
  all: Project[] = [];
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private roots: string[] = [];
  private isBehind = false;
  private isLoading = false;

  /** However often it is called, one load runs and at most one waits. */
  async load(roots = this.roots): Promise<void> {
    this.roots = roots;
    this.isBehind = true;
    if (this.isLoading) return;
    this.isLoading = true;
    while (this.isBehind) {
      this.isBehind = false;
      this.all = await Promise.all(this.roots.map(read));
      this.changed.fire();
    }
    this.isLoading = false;
  }
}

async function read(root: string): Promise<Project> {
  try {
    const memories = await ask<Listing<Memory>>(root, "memory", "list", ...EVERYTHING);
    return { root, memories, proposals: await ask(root, "review", "list", ...EVERYTHING) };
  } catch (error) {
    return { root, memories: NOTHING, proposals: NOTHING, problem: (error as Error).message };
  }
}
