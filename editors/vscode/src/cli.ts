/** The waypost program. It is always started with a list of arguments, and never through a shell. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { workspace } from "vscode";

export interface Claim {
  id: string;
  text: string;
  kind: string;
  level: string;
  paths: string[];
}

export interface Memory extends Claim {
  status: "verified" | "unverified" | "recheck" | "stale" | "refuted";
  reason: string;
  file: string;
  diff: string[];
}

export interface Proposal extends Claim {
  action: string;
  author: string;
  score: number;
  note: string;
  source: string;
  risk: string;
  reasons: string[];
  evidence: string[];
  similar: string[];
}

export interface Listing<T> {
  results: T[];
  omitted: number;
}

export function program(): string {
  return workspace.getConfiguration("waypost").get<string>("path") || "waypost";
}

/** Windows looks for a program in the working folder first, so that is never the project. */
export function asTheUser(): { cwd: string; env: NodeJS.ProcessEnv } {
  return { cwd: homedir(), env: { ...process.env, WAYPOST_CALLER: "person" } };
}

export function ask<T>(root: string, ...words: string[]): Promise<T> {
  const options = { ...asTheUser(), maxBuffer: 256 << 20 };
  return new Promise((resolve, reject) => {
    execFile(program(), ["-C", root, "--json", ...words], options, (error, answer, complaint) => {
      try {
        if (error && error.code !== 1) throw new Error(complaint.trim() || error.message); // 1 only means findings
        resolve(JSON.parse(answer));
      } catch (failure) {
        reject(failure);
      }
    });
  });
}

/** It fails if the program is missing, or too old to have a language server. */
export async function checkProgram(): Promise<void> {
  await promisify(execFile)(program(), ["lsp", "--help"], asTheUser());
}
