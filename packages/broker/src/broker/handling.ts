import { LkError, type Scope } from "@lk/watch";
import { hasCode, isDueToStop, messageOf, onAbort } from "@lk/watch/internal";
import type { Delivery, Handout } from "./delivery.js";

/** A delivery as a handler of `consume` has it. */
export interface RunningDelivery<Payload = unknown> extends Delivery<Payload> {
  /** Aborts when the ack timeout runs out, the broker is disabled or the scope closes. */
  readonly signal: AbortSignal;
  /** Aborts when an orderly stop begins, or else together with `signal`. */
  readonly stopping: AbortSignal;
}

/** Does one job. Returning acks it and throwing nacks it, unless the handler has settled it. */
export type DeliveryHandler<Payload = unknown> = (delivery: RunningDelivery<Payload>) => unknown;

/** What all the jobs of one `consume` share. */
export interface HandlingContext {
  readonly scope: Scope;
  readonly handler: DeliveryHandler;
  /** Whether an orderly stop has begun. */
  isStopping(): boolean;
  report(error: unknown): void;
}

/** Runs the handler on one delivery, then settles it. Failures are reported, and never thrown. */
export async function handle(context: HandlingContext, handout: Handout): Promise<void> {
  const { scope, handler } = context;
  const [cutOff, stop] = [new AbortController(), new AbortController()];
  const abort = (reason: unknown): void => {
    stop.abort(reason);
    cutOff.abort(reason);
  };
  handout.whenTimedOut((error) => {
    abort(error);
    context.report(failureOf(scope, handout, error));
  });
  if (!handout.isCurrent) return;
  const listeners = [
    onAbort(scope.stopping, () => stop.abort(scope.stopping.reason)),
    onAbort(scope.signal, () => abort(scope.signal.reason)),
  ];
  try {
    await handler(runningDelivery(handout, cutOff.signal, stop.signal));
    if (scope.closed) handout.handBack();
    else if (handout.isCurrent) handout.ack();
  } catch (error) {
    settleThrown(context, handout, error);
  } finally {
    for (const unlisten of listeners) unlisten();
  }
}

function settleThrown(context: HandlingContext, handout: Handout, error: unknown): void {
  const { scope } = context;
  const gaveWay = (scope.closed || context.isStopping()) && isDueToStop(error);
  if (gaveWay) return handout.handBack();
  if (handout.isCurrent && !scope.closed) {
    handout.nack();
    return context.report(failureOf(scope, handout, error));
  }
  handout.handBack();
  // A timeout has a report of its own, and a disable is no failure.
  const isEcho = hasCode(error, "LK_STALE_DELIVERY") || isDueToStop(error);
  if (handout.isSettled || !isEcho) context.report(error);
}

/** What is reported for a failed attempt. */
function failureOf(
  scope: Scope,
  { job, attempt, isLastAttempt }: Handout,
  cause: unknown,
): unknown {
  if (!isLastAttempt) return cause;
  const message =
    `${scope.path} has moved the job ${JSON.stringify(job.id)} to the failed queue, after ` +
    `attempt ${attempt}: ${messageOf(cause)}`;
  return new LkError("LK_JOB_FAILED", message, { cause });
}

function runningDelivery(
  handout: Handout,
  signal: AbortSignal,
  stopping: AbortSignal,
): RunningDelivery {
  return {
    job: handout.job,
    token: handout.token,
    attempt: handout.attempt,
    signal,
    stopping,
    ack: () => handout.ack(),
    nack: (options) => handout.nack(options),
    extend: () => handout.extend(),
    pause: () => handout.pause(),
    requeue: (job) => handout.requeue(job),
    block: (resources) => handout.block(resources),
  };
}
