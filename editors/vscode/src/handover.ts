import * as vscode from 'vscode';
import { inBackground } from './notify';
import type { Projects } from './projects';

const tickMs = 2000;
const mostSilenceMs = 8000;

/**
 * Passes changesets from a window that is gone to one that wants them. A browser's reload or a dropped connection
 * leaves the old extension host running for minutes, and its server would hold them all that time.
 */
export function handOverChangesets(projects: Projects): vscode.Disposable {
  let ping: { sent: number; answer: Promise<void> } | undefined;

  function releaseIfWindowIsGone(): void {
    const inUse = projects.all.filter(({ server }) => server.inUse);
    if (!vscode.env.remoteName || inUse.length === 0) return;
    ping ??= { sent: performance.now(), answer: roundTrip() };
    if (performance.now() - ping.sent < mostSilenceMs) return;
    const { answer } = ping;
    for (const { server, tasks } of inUse) {
      if (server.isIdle && !tasks.some(({ status }) => status === 'running')) inBackground(() => server.restart(answer));
    }
  }

  async function roundTrip(): Promise<void> {
    await Promise.allSettled([vscode.commands.executeCommand('noop')]);
    ping = undefined;
  }

  const timer = setInterval(() => {
    releaseIfWindowIsGone();
    // No message tells when another server lets go.
    for (const project of projects.all) if (project.elsewhere.length > 0) void project.refreshIfReleased();
  }, tickMs);
  return new vscode.Disposable(() => clearInterval(timer));
}
