import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** One answer: words, tool calls or both. With `until`, the stream stays open after its words. */
export interface Reply {
  say?: string;
  calls?: [name: string, args: object][];
  until?: Promise<unknown>;
}

export function replacing(path: string, ...edits: [old: string, replacement: string][]): Reply {
  return { calls: edits.map(([old, replacement]) => ['str_replace', { path, old_str: old, new_str: replacement }]) };
}

export function writing(path: string, content: string): Reply {
  return { calls: [['write_file', { path, content }]] };
}

/** An answer that stays open until `finish` is called. */
export function unfinished(reply: Reply): { reply: Reply; finish: () => void } {
  let finish = (): void => undefined;
  const until = new Promise<void>((resolve) => (finish = resolve));
  return { reply: { ...reply, until }, finish };
}

/** A chat-completions server on loopback that gives scripted replies in order, then says that it is done. It refuses the key "wrong". */
export class Model {
  readonly requests: { authorization?: string; body: string }[] = [];
  private replies: Reply[] = [];
  private calls = 0;
  private readonly server = createServer((request, response) => void this.answer(request, response));

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  get lastRequest(): string {
    return this.requests.at(-1)?.body ?? '';
  }

  script(...replies: Reply[]): void {
    this.replies = replies;
  }

  close(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url !== '/v1/chat/completions') {
      response.writeHead(404).end();
      return;
    }
    this.requests.push({ authorization: request.headers.authorization, body: await text(request) });
    if (request.headers.authorization === 'Bearer wrong') {
      response
        .writeHead(401, { 'Content-Type': 'application/json' })
        .end('{"error":{"message":"Incorrect API key provided."}}');
      return;
    }
    const { say, calls = [], until } = this.replies.shift() ?? { say: 'That is all.' };
    const send = (chunk: object): boolean => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    for (const content of say?.match(/.{1,24}/gs) ?? []) send({ choices: [{ index: 0, delta: { content } }] });
    await until;
    const toolCalls = calls.map(([name, args], index) => ({
      index,
      id: `call${++this.calls}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    send({
      choices: [
        { index: 0, delta: { tool_calls: toolCalls }, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' },
      ],
    });
    send({ choices: [], usage: { prompt_tokens: 8000, completion_tokens: 30 } });
    response.end('data: [DONE]\n\n');
  }
}
