/** `waypost lsp`, and the questions that the protocol cannot ask by itself. */

import { window } from "vscode";
import { LanguageClient, type Middleware, ShowMessageRequest } from "vscode-languageclient/node";
import { asTheUser, checkProgram, program } from "./cli";
import { askForAClaim } from "./remember";
import { withoutIcons } from "./text";

/** Each change to memory passes a dialog, since an agent in the editor can run commands too. */
const middleware: Middleware = {
  async executeCommand(command, words, next) {
    if (command === "waypost.remember") {
      const claim = await askForAClaim(words[1]);
      return claim && next(command, [words[0], ...claim]);
    }
    if (command === "waypost.confirm") {
      const detail = `Memory ${words[1]} will be anchored to the code as it is now.`;
      if (!(await window.showInformationMessage("Does it still hold?", { modal: true, detail }, "Confirm"))) return;
    }
    return next(command, words);
  },

  async provideCodeLenses(document, token, next) {
    const lenses = await next(document, token);
    for (const { command } of lenses ?? []) if (command) command.title = withoutIcons(command.title);
    return lenses;
  },
};

export async function startClient(onChange: (roots: string[]) => void): Promise<LanguageClient> {
  await checkProgram();
  const client = new LanguageClient(
    "waypost",
    "Waypost",
    { command: program(), args: ["lsp"], options: asTheUser() },
    { documentSelector: [{ scheme: "file" }], initializationOptions: { asksForText: true }, middleware },
  );
  client.onNotification("$/waypost/changed", (news: { projects: string[] }) => onChange(news.projects));
  // The library would show each choice as a button.
  client.onRequest(ShowMessageRequest.type, async ({ message, actions = [] }) => {
    const choices = actions.map((action) => ({ label: withoutIcons(action.title), action }));
    return (await window.showQuickPick(choices, { title: message }))?.action ?? null;
  });
  await client.start();
  return client;
}
