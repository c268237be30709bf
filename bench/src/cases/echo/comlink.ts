import { workerData } from "node:worker_threads";
import { type Endpoint, expose } from "comlink";

expose({ echo: (event: unknown): unknown => event }, workerData as Endpoint);
