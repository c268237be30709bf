import { defineActor } from "@lk/actors";
import { defineQueue, defineSchedule, reconcile } from "@lk/broker";
import { collection } from "@lk/store";

export const sites = collection<{ owner: string }>("sites");
export const routes = collection<string>("routes");
export const welcomed = collection<number>("welcomed");
export const reports = collection<{ sites: number; at: number }>("reports");
export const welcomes = defineQueue<{ owner: string }>("welcomes");
const report = defineSchedule("report", { cron: process.env["REPORT_CRON"] ?? "* * * * *" });

export const keeper = defineActor({
  name: "keeper",
  url: import.meta.url,
  async init(ctx) {
    await reconcile(ctx, [sites, routes], async (name) => {
      const [site, route] = [await ctx.store.get(sites, name), await ctx.store.get(routes, name)];
      if (site === undefined) return await ctx.store.delete(routes, name);
      const path = `/${site.value.owner}/${name}`;
      if (route?.value !== path) await ctx.store.put(routes, name, path);
    });
    await welcomes.work(ctx, async ({ payload: { owner }, complete }) => {
      console.log(`welcome, ${owner}`); // Send mail here. This may repeat; `complete` never does.
      await complete(async (tx) => {
        tx.put(welcomed, owner, ((await tx.get(welcomed, owner))?.value ?? 0) + 1);
      });
    });
    await report.run(ctx, async ({ at, complete }) => {
      const { length } = await ctx.store.list(sites);
      await complete((tx) => tx.put(reports, "latest", { sites: length, at }));
    });
  },
});
