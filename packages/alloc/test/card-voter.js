import { defineVoter } from "@lk/alloc";
import { collection } from "@lk/store";

const cards = collection("cards");

export const gpus = defineVoter({
  name: "gpus",
  url: import.meta.url,
  reads: [cards],
  choose({ resources, held, isFree }, _args, reader) {
    const wanted = resources.gpu ?? 0;
    const listed = reader.list(cards).map(({ key }) => key);
    const usable = [...held.filter((card) => listed.includes(card)), ...listed.filter(isFree)];
    return usable.length >= wanted ? usable.slice(0, wanted) : { reason: "Too few GPUs." };
  },
});
