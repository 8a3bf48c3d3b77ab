"""Train a small policy and value network on perfect play, and see how often its move keeps the outcome.

    pip install torch
    python scripts/train.py nine --workers 2 --start-method fork

The positions come from games, and each has a move that is a mistake. The workers of PyTorch's DataLoader turn each
minibatch by a random symmetry, and ask the tables for its moves. Some of the positions are held back for the test.
The policy chooses where a stone goes. If that closes a mill, it counts as good if any of its captures is.
"""

import dataclasses
import time

import click
import numpy as np
import torch
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, Dataset, RandomSampler

import muehle

BATCH, TEST_SHARE = 512, 0.05


class Minibatches(Dataset):
    """A data set whose item is a whole minibatch: planes, legal and good first actions, and outcomes."""

    def __init__(self, database: muehle.Database, data: muehle.Sample) -> None:
        self.database, self.data, self.actions = database, data, muehle.Actions(database.variant)

    def __getitem__(self, indices: list[int]) -> tuple[np.ndarray, ...]:
        batch = self.data[indices]
        images = muehle.symmetric_images(batch.variant, [batch.mover, batch.other], threads=1)
        mover, other = images[torch.randint(len(images), ()).item()]
        batch = dataclasses.replace(batch, mover=mover, other=other)
        moves = self.database.value_moves(mover, other, batch.mover_in_hand, batch.other_in_hand, batch.quiet_count)
        masks = self.actions.mask(moves), self.actions.mask(moves, moves.optimal)
        return batch.planes(), *masks, batch.outcome.astype(np.int64) + 1


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int, width: int = 384) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Flatten(), nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.policy, self.value = nn.Linear(width, actions), nn.Linear(width, 3)

    def forward(self, planes: torch.Tensor, legal: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logarithm of each first action's chance, and scores for a loss, a draw and a win."""
        features = self.body(planes)
        return self.policy(features).masked_fill(~legal, -1e9).log_softmax(1), self.value(features)


@torch.no_grad()
def report(network: Network, test: Minibatches) -> str:
    planes, legal, good, outcome = map(torch.as_tensor, test[list(range(len(test.data)))])
    policy, value = network(planes, legal)
    kept, by_chance = good.gather(1, policy.argmax(1, keepdim=True)).float().mean(), (good.sum(1) / legal.sum(1)).mean()
    right = (value.argmax(1) == outcome).float().mean()
    return f"{kept:.1%} of its moves keep the outcome ({by_chance:.1%} by chance), and {right:.1%} of values are right"


@click.command(help=__doc__)
@click.argument("variant", default="six")
@click.option("--positions", default=200_000)
@click.option("--epochs", default=3)
@click.option("--workers", default=2)
@click.option("--start-method", type=click.Choice(["fork", "spawn"]), help="[default: that of the system]")
@click.option("--db")
def main(variant: str, positions: int, epochs: int, workers: int, start_method: str | None, db: str | None) -> None:
    torch.manual_seed(0)
    with muehle.open_database(variant, db, threads=1) as database:
        if start_method == "fork":
            database.load()  # forked workers share it, while spawned ones each fill a cache of their own
        # No two of the positions are images of each other, so the test has none that the network has seen.
        data = muehle.sample(database, positions, seed=0, from_play=True, unique=True, with_mistake=True, progress=True)
        is_test = np.random.default_rng(0).random(len(data)) < TEST_SHARE
        training, test = Minibatches(database, data[~is_test]), Minibatches(database, data[is_test])
        batches = BatchSampler(RandomSampler(range(len(training.data))), BATCH, drop_last=False)
        options = {"multiprocessing_context": start_method, "persistent_workers": True} if workers else {}
        loader = DataLoader(training, sampler=batches, batch_size=None, num_workers=workers, **options)

        network = Network(data[0].planes().size, training.actions.count)
        optimiser = torch.optim.Adam(network.parameters(), 2e-3)
        for epoch in range(1, epochs + 1):
            started = time.perf_counter()
            for planes, legal, good, outcome in loader:
                policy, value = network(planes, legal)
                loss = nn.functional.cross_entropy(value, outcome) - policy.masked_fill(~good, -1e9).logsumexp(1).mean()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            print(
                f"Epoch {epoch}, {time.perf_counter() - started:.0f} s. On unseen positions, {report(network, test)}."
            )


if __name__ == "__main__":
    main()
