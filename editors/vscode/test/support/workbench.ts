import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { FrameLocator, Locator, Page } from 'playwright-core';

/** Long enough for a machine that is very busy. Nothing waits for it unless a test is failing. */
export const patienceMs = 60_000;
const retryMs = 3000;
const rowLabel = { x: 90, y: 10 };

/** Repeats a check until it stops throwing, for what the page can't be asked to wait on. */
export async function eventually(check: () => unknown): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await pause(100);
  }
}

export function shown(parent: Page | FrameLocator | Locator, selector: string, hasText?: string | RegExp): Locator {
  return parent.locator(selector, { hasText }).filter({ visible: true }).first();
}

export async function gone(locator: Locator): Promise<void> {
  await locator.waitFor({ state: 'hidden' });
}

/** VS Code's window, as a person uses it. Every step waits for what it needs. */
export class Workbench {
  /** The page inside the Task view. */
  readonly task: FrameLocator;
  /** The page of a question in an editor tab. */
  readonly panel: FrameLocator;

  constructor(readonly page: Page) {
    this.task = page.frameLocator('iframe.webview[src*="purpose=webviewView"]').frameLocator('#active-frame');
    this.panel = page.frameLocator('iframe.webview:not([src*="purpose=webviewView"])').frameLocator('#active-frame');
  }

  press(key: string): Promise<void> {
    return this.page.keyboard.press(key);
  }

  /** Types without the editor's help, such as closing a bracket. */
  insert(text: string): Promise<void> {
    return this.page.keyboard.insertText(text);
  }

  /** Leaves Restricted Mode, in which a new window starts, and waits for the extension. */
  async trust(): Promise<void> {
    await this.status('Restricted Mode').click();
    await this.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust(,|$)/ })
      .first()
      .click();
    await this.status('Tenon').waitFor();
    await this.page.locator('.workspace-trust-editor').press('Escape');
    await gone(this.page.locator('.monaco-modal-editor-block'));
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`);
    await this.pick(title);
  }

  async open(name: string): Promise<void> {
    // The list is sorted again when the search ends, so a click can land on another file.
    await eventually(async () => {
      await this.quickOpen(name);
      await this.pick(name);
      await this.focused(name).waitFor({ timeout: retryMs });
    });
  }

  focused(name: string): Locator {
    return shown(this.page, `.monaco-editor.focused[data-uri^="vscode-remote"][data-uri$="/${name}"]`);
  }

  async pick(label: string): Promise<void> {
    await this.pickRow(label).click();
  }

  pickRow(label: string): Locator {
    return shown(this.page, '.quick-input-list .monaco-list-row .label-name', new RegExp(`^\\s*${literally(label)}$`));
  }

  /** Fills in the input box whose title or prompt has the given words. */
  async answer(words: string, text: string): Promise<void> {
    const input = shown(this.page, '.quick-input-widget', words).locator('.quick-input-box input');
    await input.fill(text);
    await input.press('Enter');
  }

  async prompt(text: string): Promise<void> {
    await this.box.fill(text);
    await this.box.press('Enter');
  }

  get box(): Locator {
    return this.task.locator('textarea');
  }

  /** Reloads as the command does, which lets the editor store its state first. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
    await this.status('Tenon').waitFor();
  }

  /** Whether none of an element is scrolled or cut out of sight. */
  isWhollyInView(locator: Locator): Promise<boolean> {
    return locator.evaluate(
      (element) =>
        new Promise<boolean>((resolve) => {
          new IntersectionObserver(([entry]) => resolve((entry?.intersectionRatio ?? 0) > 0.99)).observe(element);
        }),
    );
  }

  /** Starts a task from the palette, and waits until the Task view has it. */
  async start(mode: 'Edit' | 'Ask' | 'Plan', prompt: string): Promise<void> {
    await this.command(`Tenon: ${mode}…`);
    await this.answer(`Tenon: ${mode}`, prompt);
    await shown(this.task, '.prompt', prompt).waitFor();
  }

  async turnEnds(turn = 1): Promise<void> {
    await this.task
      .locator('main:not(.running) .ending')
      .nth(turn - 1)
      .waitFor();
  }

  /** An editor on a real file, or on one side of its preview. */
  editor(name: string, side: 'file' | 'current' | 'proposed' | 'theirs' = 'file'): Locator {
    const scheme = side === 'file' ? 'vscode-remote' : `tenon-${side}`;
    return shown(this.page, `.monaco-editor[data-uri^="${scheme}:"][data-uri*="/${name}"]`);
  }

  line(editor: Locator, text: string): Locator {
    return shown(editor, '.view-lines:not(.line-delete) > .view-line', text);
  }

  async typeAfter(editor: Locator, line: string, text: string): Promise<void> {
    await this.line(editor, line).click({ position: { x: 4, y: 8 } });
    await this.press('End');
    await this.insert(text);
    await this.line(editor, text.trim()).waitFor();
  }

  async cursorIsOn(editor: Locator, line: number): Promise<void> {
    await shown(editor.and(this.page.locator('.focused')), '.active-line-number', new RegExp(`^${line}$`)).waitFor();
  }

  async follow(editor: Locator, link: string): Promise<void> {
    await shown(editor, '.detected-link', link).click({ modifiers: ['Control'] });
  }

  lens(editor: Locator, title: string): Locator {
    return shown(editor, '.codelens-decoration a', title);
  }

  tab(label: string): Locator {
    return shown(this.page, '.tab', label);
  }

  unsavedTab(label: string): Locator {
    return shown(this.page, '.tab.dirty', label);
  }

  /** A row of the Changes view. */
  row(text: string): Locator {
    return shown(this.page, '.customview-tree .monaco-list-row', text);
  }

  /** Clicks a row until it has opened something, since a click during a redraw is lost. */
  async openRow(text: string, opened: Locator): Promise<void> {
    await eventually(async () => {
      await this.row(text).click({ position: rowLabel });
      await opened.waitFor({ timeout: retryMs });
    });
  }

  /** Clicks a button that a row shows under the pointer, and again if Tenon says that a redraw took the click. */
  async onRow(text: string, action: string, outcome: () => Promise<void>): Promise<void> {
    const lost = this.status('The list changed');
    await this.clickOnRow(text, action);
    const isDone = outcome().then(() => true);
    while (!(await Promise.race([isDone, lost.waitFor().then(() => false)]))) {
      await gone(lost);
      await this.clickOnRow(text, action);
    }
  }

  async rejectAll(title: string): Promise<void> {
    await this.onRow(title, 'Reject', () => this.confirm('Reject All'));
    await gone(this.row(title).filter({ hasText: 'hunk' }));
  }

  /** Opens the review of the task that is shown. */
  async review(): Promise<void> {
    await this.task.getByRole('button', { name: 'Review' }).click();
    await this.evidence.waitFor();
    await this.titleButton('Accept All').waitFor();
  }

  /** The page at the top of a review. */
  get evidence(): Locator {
    return shown(this.page, '.modified > .monaco-editor[data-uri^="tenon-evidence:"]');
  }

  /** The names of the files that the review draws, in order. */
  async reviewShows(...names: string[]): Promise<void> {
    await shown(this.page, '.tab.active', `(${names.length + 1} files)`).waitFor();
    // A review that is opened again is there twice for a moment.
    await this.page.locator('.tab', { hasText: 'Review: ' }).nth(1).waitFor({ state: 'detached' });
    for (const name of names) await shown(this.page, '.multiDiffEntry .title', name).waitFor();
  }

  titleButton(name: string): Locator {
    return this.page.locator('.editor-actions').getByRole('button', { name });
  }

  dialog(text: string | RegExp): Locator {
    return shown(this.page, '.monaco-dialog-box', text);
  }

  status(text: string): Locator {
    return shown(this.page, '.statusbar-item', text);
  }

  /** Finds a notification in the list of all of them, since a toast may time out or be crowded out. */
  async notified(text: string, action?: string): Promise<void> {
    await this.page.locator('#status\\.notifications').click();
    const item = shown(this.page, '.notifications-center .notification-list-item', text);
    await item.waitFor();
    if (action) await item.getByRole('button', { name: action }).click();
    else
      await this.page.locator('.notifications-center').getByRole('button', { name: 'Clear All Notifications' }).click();
    if (action)
      await this.page
        .locator('.notifications-center')
        .getByRole('button', { name: 'Hide Notifications' })
        .click({ timeout: retryMs })
        .catch(() => undefined);
  }

  clearNotifications(): Promise<void> {
    return this.command('Notifications: Clear All Notifications');
  }

  async confirm(action: string): Promise<void> {
    await this.page.locator('.monaco-dialog-box').getByRole('button', { name: action, exact: true }).click();
  }

  /** Saves the window in both themes if TENON_SCREENSHOTS names a folder. */
  async screenshot(name: string): Promise<void> {
    const folder = process.env.TENON_SCREENSHOTS;
    if (!folder) return;
    for (const [colorScheme, theme] of [
      ['light', 'vs'],
      ['dark', 'vs-dark'],
    ] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${theme}`).waitFor();
      await pause(1000); // Webviews and syntax colours follow a moment later.
      await this.page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    }
  }

  private async clickOnRow(text: string, action: string): Promise<void> {
    const button = this.row(text).getByRole('button', { name: action });
    await eventually(async () => {
      await this.row(text).hover({ position: rowLabel });
      assert.ok(await button.isVisible(), `The row "${text}" has no button "${action}".`);
    });
    await button.click();
  }

  private async quickOpen(text: string): Promise<void> {
    await this.page.locator('.command-center-quick-pick').click();
    await this.page.locator('.quick-input-box input').fill(text);
  }
}

function literally(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
