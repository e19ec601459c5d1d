/** Keeping other people's text from being read as markup. */

import { MarkdownString, window } from "vscode";
import type { Claim } from "./cli";

export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

export function kindOf(claim: Claim): string {
  return `${claim.kind} ${claim.level}`.trim();
}

export function tooltip(claim: Claim, state: string, details: string[]): MarkdownString {
  const card = new MarkdownString().appendMarkdown(`**${kindOf(claim)}** · ${state}\n\n`);
  return card.appendText(claim.text).appendMarkdown("\n").appendCodeblock(details.filter(Boolean).join("\n"), "text");
}

export function complain(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  void window.showErrorMessage(message.replaceAll("](", "] (")); // a notification would make a link of it
}
