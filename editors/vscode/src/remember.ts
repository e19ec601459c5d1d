/** Asking the user for a new memory. */

import { commands, window } from "vscode";
import type { CodeAction, LanguageClient } from "vscode-languageclient/node";

const KINDS = [
  { label: "convention", description: "how things are done here" },
  { label: "gotcha", description: "a trap" },
  { label: "decision", description: "a choice, and its reason" },
  { label: "invariant", description: "what must stay true" },
  { label: "failed-approach", description: "what was tried, and did not work" },
  { label: "architecture", description: "how the parts fit" },
  { label: "procedure", description: "steps to follow" },
  { label: "guardrail", description: "a rule for agents, in words" },
];

/** The server drafts the claim from the selection, as it does for the light bulb. */
export async function rememberHere(client: LanguageClient | undefined): Promise<void> {
  const editor = window.activeTextEditor;
  if (!client) throw new Error("The waypost program did not start. Check the setting waypost.path.");
  if (!editor) throw new Error("Open the file that the memory is about.");
  const { document, selection } = editor;
  const protocol = client.code2ProtocolConverter;
  const textDocument = protocol.asTextDocumentIdentifier(document);
  const range = protocol.asRange(selection.isEmpty ? document.lineAt(selection.active).range : selection);
  const request = { textDocument, range, context: { diagnostics: [] } };
  const offered = await client.sendRequest<CodeAction[] | null>("textDocument/codeAction", request);
  const draft = offered?.find((each) => each.command?.command === "waypost.remember")?.command?.arguments?.[1];
  if (document.isDirty && !(await document.save())) return;
  await commands.executeCommand("waypost.remember", textDocument.uri, draft ?? "");
}

export async function askForAClaim(draft: string): Promise<[text: string, kind: string] | undefined> {
  const text = await window.showInputBox({
    title: "Remember",
    prompt: "One claim, in a sentence or two. Name the code that it is about.",
    value: draft,
    valueSelection: [draft.length, draft.length],
    ignoreFocusOut: true,
  });
  if (!text?.trim()) return undefined;
  const kind = await window.showQuickPick(KINDS, { title: "What kind of memory?", ignoreFocusOut: true });
  return kind && [text, kind.label];
}
