import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const PATH_SETTING = "keylint.path";
const VERSION_TIMEOUT_MS = 10_000;

// By name, because VS Code has no language id of its own for TOML, redis.conf or .redis files.
const DOCUMENTS = [{ scheme: "file", pattern: "**/*.{py,rs,lua,redis,toml,conf}" }];

let client: LanguageClient | undefined;
let lastRestart = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const outputChannel = vscode.window.createOutputChannel("keylint");
  // Queued, so that two quick changes of the setting cannot leave two servers running.
  const restart = () => (lastRestart = lastRestart.then(() => startAnew(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("keylint.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(PATH_SETTING)) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.stop();
  }
}

async function startAnew(outputChannel: vscode.OutputChannel): Promise<void> {
  await deactivate().catch((error: unknown) => {
    outputChannel.appendLine(`The server did not stop cleanly: ${String(error)}`);
  });
  const command = configuredBinary();
  try {
    // The client library's own report of a missing binary does not say what to do.
    await promisify(execFile)(command, ["--version"], { timeout: VERSION_TIMEOUT_MS });
    client = new LanguageClient("keylint", { command, args: ["lsp"] }, { documentSelector: DOCUMENTS, outputChannel });
    await client.start();
  } catch (error) {
    void reportFailure(command, error);
  }
}

function configuredBinary(): string {
  const configured = vscode.workspace.getConfiguration().get<string>(PATH_SETTING)?.trim() || "keylint";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const isBareName = path.basename(configured) === configured;
  return isBareName || folder === undefined ? configured : path.resolve(folder, configured);
}

async function reportFailure(command: string, error: unknown): Promise<void> {
  const isMissing = error instanceof Error && "code" in error && error.code === "ENOENT";
  const problem = isMissing ? `"${command}" was not found.` : `"${command}" could not be run: ${String(error)}.`;
  const message = `${problem} Put the keylint binary on PATH, or give its path in the ${PATH_SETTING} setting.`;
  if (await vscode.window.showErrorMessage(message, "Open settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
  }
}
