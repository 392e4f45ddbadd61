import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const pathSetting = "blueprint.path";

// Files are matched by name, because other extensions give them language ids of their own.
const documentSelector = [{ scheme: "file", pattern: "**/{Pulumi.yaml,Pulumi.*.yaml,.blueprint.yaml}" }];

let client: LanguageClient | undefined;

// The last restart. Each waits for the one before, as a client cannot be stopped while it starts.
let restarted: Promise<void> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("blueprint", { log: true });
  const restart = (): Promise<void> =>
    (restarted = deactivate()
      .then(() => start(log))
      .catch((error: unknown) => log.error(String(error))));
  const startFor = (document: vscode.TextDocument): void => {
    if (!restarted && vscode.languages.match(documentSelector, document)) {
      void restart();
    }
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("blueprint.restart", restart),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (restarted && change.affectsConfiguration(pathSetting)) {
        void restart();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await restarted;
  // This fails for a server that has crashed or hangs, which must not prevent a restart.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function start(log: vscode.LogOutputChannel): Promise<void> {
  const command = vscode.workspace.getConfiguration().get<string>(pathSetting) || "blueprint";
  try {
    // Left to itself, the client library would report "spawn ENOENT", or five crashes in a row.
    await promisify(execFile)(command, ["lsp", "--help"], { timeout: 30_000 });
  } catch (error) {
    log.error(String(error));
    void reportUnusable(command, error as NodeJS.ErrnoException);
    return;
  }
  client = new LanguageClient("blueprint", "blueprint", { command, args: ["lsp"] }, { documentSelector, outputChannel: log });
  await client.start();
}

async function reportUnusable(command: string, error: NodeJS.ErrnoException): Promise<void> {
  const problem =
    error.code === "ENOENT"
      ? `The program "${command}" was not found. Install blueprint`
      : `"${command} lsp" failed; the Output panel has the error. Install blueprint 0.2.0 or later`;
  if (await vscode.window.showErrorMessage(`${problem}, or set ${pathSetting} to its full path.`, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", pathSetting);
  }
}
