import type { Case } from "./case.js";
import { askCase } from "./cases/ask.js";
import { brokerCase } from "./cases/broker.js";
import { commitsCase } from "./cases/commits.js";
import { fanoutCase } from "./cases/fanout.js";
import { fleetCases } from "./cases/fleet.js";
import { handoverCases } from "./cases/handover.js";
import { queriesCase } from "./cases/queries.js";
import { tasksCase } from "./cases/tasks.js";

/** Every case, in the order in which they run. */
export const cases: readonly Case[] = [
  askCase,
  fanoutCase,
  brokerCase,
  ...fleetCases,
  tasksCase,
  queriesCase,
  commitsCase,
  ...handoverCases,
];
