/** The review queue: its rows, and the user's verdict on one. */

import { ThemeIcon, TreeItem, window } from "vscode";
import { ask, type Proposal } from "./cli";
import type { Project } from "./projects";
import { kindOf, oneLine, tooltip } from "./text";
import { leftOut } from "./tree";

export class ProposalRow extends TreeItem {
  constructor(
    readonly root: string,
    readonly proposal: Proposal,
  ) {
    super(proposal.action === "add" ? oneLine(proposal.text) : `${proposal.action}: ${oneLine(proposal.text)}`);
    this.id = `${root} ${proposal.id}`;
    this.description = `${proposal.score.toFixed(2)} · ${proposal.author}`;
    this.iconPath = new ThemeIcon(proposal.kind === "guardrail" ? "shield" : "comment");
    this.tooltip = tooltip(proposal, "unreviewed", [...details(proposal), ...proposal.reasons]);
    this.contextValue = "waypost.proposal";
    this.command = { title: "Review", command: "waypost.readProposal", arguments: [this] };
  }
}

export function proposalRows({ root, proposals }: Project): TreeItem[] {
  return [...proposals.results.map((each) => new ProposalRow(root, each)), ...leftOut(proposals.omitted)];
}

/** An agent in the editor can run a command by name, but it cannot make a row to give it. */
export async function decide(verdict: "approve" | "reject", row: unknown): Promise<void> {
  if (row instanceof ProposalRow) await ask(row.root, "review", verdict, row.proposal.id);
}

/** A row is too narrow for the whole proposal. */
export async function review(row: unknown): Promise<void> {
  if (!(row instanceof ProposalRow)) return;
  const { proposal } = row;
  const wish = proposal.action === "add" ? "proposes this" : `proposes to ${proposal.action} this`;
  const detail = [proposal.text, "", ...details(proposal)].join("\n");
  const question = `${proposal.author} ${wish} ${kindOf(proposal)}`;
  const answer = await window.showInformationMessage(question, { modal: true, detail }, "Approve", "Reject");
  if (answer) await decide(answer === "Approve" ? "approve" : "reject", row);
}

function details(proposal: Proposal): string[] {
  const labelled = { paths: proposal.paths.join(", "), risk: proposal.risk, source: proposal.source };
  const lines = Object.entries(labelled).map(([label, value]) => value && `${label}: ${value}`);
  return [...lines, proposal.note, ...proposal.evidence, ...proposal.similar].filter(Boolean);
}
