// A leader that keeps three stacks changing, prints what it is told has been committed, and then
// kills itself with writes under way. Its arguments are the store's URL and the number of the life.
import { writeSync } from "node:fs";
import { startSystem } from "@lk/actors";
import { allocActors, applyStack, parseCompose, readStack } from "@lk/alloc";
import { collection, openStore } from "@lk/store";
import { Scope } from "@lk/watch";

const life = Number(process.argv[3]);
const store = await openStore(process.argv[2]);
const system = await startSystem({ store, threads: life % 4 === 0 ? 2 : 0 });
await system.supervise(allocActors({ ttlMs: 60_000 }));

let commitsLeft = Number.POSITIVE_INFINITY;
store.watch(new Scope("fuse"), collection("lk.alloc.tasks"), () => {
  commitsLeft -= 1;
  if (commitsLeft === 0) process.kill(process.pid, "SIGKILL");
});

// `grows` only ever gains tasks. `churns` keeps freeing and taking the few addresses of `tight`.
async function keepChanging(name, index) {
  const tasks = (await readStack(store, name))?.tasks ?? [];
  let grown = Math.max(
    0,
    ...tasks.filter((task) => task.service === "grows").map((task) => task.slot),
  );
  for (let step = life; ; step += 1) {
    grown += 10;
    const text = `
services:
  grows: { scale: ${grown}, networks: [wide], ports: [80] }
  churns${step % 2}: { scale: ${100 + (step % 3) * 10}, networks: [tight],
    ports: [90, "${8000 + index}:80"] }
networks:
  wide: { ipam: { config: [{ subnet: 172.${16 + index}.0.0/16 }] } }
  tight: { ipam: { config: [{ subnet: 192.168.${index}.0/25 }] } }`;
    const applied = await applyStack(store, parseCompose(text, { name }));
    print({ name, grown });
    const report = await applied.settled();
    const grows = (each) => (each.service ?? each.name) === "grows";
    const lasting = { services: report.services.filter(grows), tasks: report.tasks.filter(grows) };
    print({ name, grown, report: { ...report, ...lasting } });
    commitsLeft = Math.min(commitsLeft, 1 + (life % 7));
  }
}

function print(value) {
  writeSync(1, `${JSON.stringify(value)}\n`);
}

await Promise.all(["a", "b", "c"].map(keepChanging));
