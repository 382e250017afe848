import { type Image, type Message, noUsage, type Spend } from "../session/message.ts";
import type { Conversation, Scope } from "./conversation.ts";

/** Something that the user said. */
export interface Input {
  text: string;
  images?: Image[];
}

/** The state of one turn, from a prompt to its result. */
export class Turn implements Scope {
  readonly conversation: Conversation;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** What the user said during the turn, waiting for the next step. */
  readonly steers: Input[] = [];
  /** Reminders that no request has carried yet. The agent owns the list, since they may arrive between turns. */
  readonly reminders: string[];
  /** Messages as this turn's requests show them: with reminders, which the log never holds. */
  readonly reminded = new Map<Message, Message>();
  readonly spend: Spend = { usage: noUsage(), costUsd: 0 };
  system: string;
  /** The last thing that the model said. */
  text = "";

  constructor(conversation: Conversation, reminders: string[]) {
    this.conversation = conversation;
    this.reminders = reminders;
    this.system = conversation.system;
  }

  cancel(): void {
    this.#controller.abort();
  }

  /** A reminder stays on the message that it first went out with, so that the turn's requests share their prefix. */
  pinReminders(): void {
    const last = this.conversation.session.messages.at(-1);
    if (!last || !this.reminders.length) return;
    const tagged = this.reminders.splice(0).map((text) => `<system-reminder>\n${text}\n</system-reminder>`);
    this.reminded.set(last, { ...last, content: [(this.reminded.get(last) ?? last).content, ...tagged].join("\n\n") });
  }
}
