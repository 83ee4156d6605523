//! The rules that need state: marks, quotas, eviction and expiry.

use looma_spec::digest::Purpose;
use looma_spec::refusal::Refusal::*;
use looma_spec::signature::SignatureType::{Dual, Hit, Miss};

use crate::file::{VectorFile, ok, refused};
use crate::forge::{Batch, NOW, World, peer};

pub fn cases(file: &mut VectorFile, world: &mut World) {
    let name = world.suite.name();
    let cached = world.batch(|_| ());
    file.group(
        &format!("{name}, with one batch cached"),
        &[world.reset(), peer(0, &world.alice), cached.add()],
    );
    marks(file, world, &cached);
    leaves(file, world, &cached);
    shortcuts(file, world, &cached);
    quota(file, world);

    let reset = world.reset().with_int("stateless", true).with_int("max_lifetime", 1200u64);
    file.group(
        &format!("{name}, stateless, batches of at most 1,200 s"),
        &[reset, peer(0, &world.alice)],
    );
    let dual = world.sign_with(&cached, Dual, 0, |it| it.purpose = Purpose::Application);
    file.sequence(
        "no marks, but still the time",
        [
            ok(dual.verify()),
            ok(dual.verify()),
            refused(dual.verify_at(cached.plan.valid_to), Expired),
        ],
    );
    let long = world.batch(|plan| plan.valid_to += 1);
    let dual = world.sign_with(&long, Dual, 0, |it| it.purpose = Purpose::Application);
    file.invalid("the limit on lifetimes is the verifier's own", LifetimeTooLong, dual.verify());
}

fn marks(file: &mut VectorFile, world: &mut World, cached: &Batch) {
    let hit = world.sign(cached, Hit, 2);
    file.sequence(
        "a replay is refused, and the next key is not",
        [
            ok(hit.verify()),
            refused(hit.verify(), KeyReused),
            ok(world.sign(cached, Hit, 3).verify()),
        ],
    );
    file.sequence(
        "a refused signature leaves no mark",
        [refused(hit.changed(|it| it.message.push(0)).verify(), LeafMismatch), ok(hit.verify())],
    );
    let last_second = cached.plan.valid_to - 1;
    file.sequence(
        "a mark outlasts the leaves, for every type, until the batch expires",
        [
            ok(hit.verify()),
            ok(cached.evict()),
            refused(world.sign(cached, Miss, 2).verify(), KeyReused),
            ok(cached.add()),
            refused(hit.verify_at(last_second), KeyReused),
        ],
    );
    let other = world.batch(|plan| (plan.height, plan.keys) = (4, vec![2, 10]));
    file.sequence(
        "a mark is for one key of one batch, and outlasts the arrival of its record",
        [
            ok(hit.verify()),
            ok(world.sign(&other, Dual, 2).verify()),
            ok(other.add()),
            ok(world.sign(&other, Hit, 10).verify()),
            refused(world.sign(&other, Hit, 2).verify(), KeyReused),
        ],
    );
}

fn leaves(file: &mut VectorFile, world: &mut World, cached: &Batch) {
    let hit = world.sign(cached, Hit, 0);
    file.sequence(
        "a hit needs the leaves, and a dual signature does not bring them back",
        [
            ok(cached.evict()),
            ok(world.sign(cached, Dual, 1).verify()),
            refused(hit.verify(), LeavesNotCached),
        ],
    );
    let end = cached.plan.valid_to;
    // A verifier may have dropped the expired leaves already: the alert is the same.
    file.sequence(
        "a cached batch expires",
        [ok(hit.verify_at(end - 1)), refused(world.sign(cached, Hit, 1).verify_at(end), Expired)],
    );
    let next = world.batch(|plan| (plan.epoch, plan.valid_from) = (2, NOW + 600));
    let early = world.sign(&next, Hit, 0);
    file.sequence(
        "a successor is cached ahead of its time, and does not end its predecessor",
        [
            ok(next.add()),
            refused(early.verify_at(NOW + 599), NotYetValid),
            ok(early.verify_at(NOW + 600)),
            ok(hit.verify_at(NOW + 600)),
        ],
    );
    file.sequence(
        "a refused record leaves the cached one alone",
        [refused(cached.changed(|it| it.leaves[0] ^= 1).add(), LeavesMismatch), ok(hit.verify())],
    );
}

/// A cache may make step 5 cheaper, but may not change its result.
fn shortcuts(file: &mut VectorFile, world: &mut World, cached: &Batch) {
    let dual = world.sign(cached, Dual, 0);
    let spoiled = dual.changed(|it| it.fallback().sig_lt[2000] ^= 1);
    file.invalid(
        "a cached batch does not excuse a bad sig_lt",
        LongTermSignature,
        spoiled.verify(),
    );
    file.invalid(
        "nor a bad path",
        RootMismatch,
        dual.changed(|it| it.fallback().auth_path[0] ^= 1).verify(),
    );
    let second = cached.certify(&world.alice.key, [1; 32]);
    file.valid(
        "a second good sig_lt is good",
        dual.changed(|it| it.fallback().sig_lt = second).verify(),
    );

    let other = world.batch(|_| ());
    let spoiled = world.sign(&other, Dual, 1).changed(|it| it.fallback().sig_lt[2000] ^= 1);
    file.sequence(
        "an accepted dual signature does not excuse a bad sig_lt, the first time or the second",
        [
            ok(world.sign(&other, Dual, 0).verify()),
            refused(spoiled.verify(), LongTermSignature),
            refused(spoiled.verify(), LongTermSignature),
        ],
    );
}

fn quota(file: &mut VectorFile, world: &mut World) {
    let (first, second) = (world.batch(|plan| plan.valid_to = NOW + 100), world.batch(|_| ()));
    let (third, bob) = (world.batch(|_| ()), world.bob.clone());
    let setup = [world.reset(), peer(0, &world.alice), first.add(), second.add()];
    file.group(&format!("{}, a quota of 2, with two batches cached", world.suite.name()), &setup);
    let (mark_first, mark_second) = (world.sign(&first, Hit, 0), world.sign(&second, Hit, 0));
    let new = world.sign(&third, Dual, 0);

    let bobs = world.batch(|plan| plan.owner = bob.clone());
    file.sequence(
        "an owner at its quota keeps its marked batches, costs others nothing, and waits for an expiry",
        [
            ok(mark_first.verify()),
            ok(mark_second.verify()),
            refused(new.verify(), OverQuota),
            ok(world.sign(&second, Hit, 1).verify()),
            ok(peer(1, &bob).with_int("now", NOW)),
            ok(world.sign(&bobs, Dual, 0).verify().with_int("slot", 1u8)),
            ok(first.evict()),
            refused(new.verify_at(NOW + 99), OverQuota),
            ok(new.verify_at(NOW + 100)),
        ],
    );
    file.sequence(
        "only a mark counts: not cached leaves, nor a refused signature",
        [
            refused(mark_second.changed(|it| it.message.push(0)).verify(), LeafMismatch),
            ok(mark_first.verify()),
            ok(new.verify()),
            refused(mark_second.verify(), OverQuota),
        ],
    );
}
