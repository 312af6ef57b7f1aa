// Starts `rulewright lsp` for .rules files. Everything but the colours comes from that server.
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = workspace.getConfiguration("rulewright").get("path");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rules" }));
  client = new LanguageClient("rulewright", "Rulewright", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    const message = `Could not run "${command}". Install Rulewright, or give its full path in the settings.`;
    if (await window.showErrorMessage(message, "Open settings")) {
      await commands.executeCommand("workbench.action.openSettings", "rulewright.path");
    }
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const restart = (event) => event.affectsConfiguration("rulewright.path") && stop().then(start);
  context.subscriptions.push(workspace.onDidChangeConfiguration(restart));
  start();
};

exports.deactivate = stop;
