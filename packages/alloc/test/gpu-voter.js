import { defineVoter } from "@lk/alloc";

export const gpus = defineVoter({
  name: "gpus",
  url: import.meta.url,
  choose({ resources, held, isFree }, cards) {
    const wanted = resources.gpu ?? 0;
    const usable = [...held, ...cards.filter(isFree)];
    return usable.length >= wanted ? usable.slice(0, wanted) : { reason: "Too few GPUs." };
  },
});
