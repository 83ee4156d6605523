//! Key records.

use looma_spec::cache::DEFAULT_MAX_LIFETIME;
use looma_spec::libcrux::{Libcrux, MlDsa};
use looma_spec::refusal::Refusal::*;
use looma_spec::signature::SignatureType::Hit;
use looma_spec::signer::batch_leaves;
use looma_spec_pki::{Identity, Role};

use crate::file::{VectorFile, ok, refused};
use crate::forge::{NOW, World, add_record, peer};

pub fn cases(file: &mut VectorFile, world: &mut World) {
    file.group(world.suite.name(), &[world.reset(), peer(0, &world.alice)]);
    syntax(file, world);
    chains(file, world);
    contents(file, world);
}

fn syntax(file: &mut VectorFile, world: &mut World) {
    let batch = world.batch(|_| ());
    let n = world.suite.params().n;
    file.invalid("no bytes", Truncated, add_record(NOW, &[]));
    file.invalid(
        "a byte short",
        Truncated,
        batch.add().edit("record", |it| it.truncate(it.len() - 1)),
    );
    file.invalid("a byte long", TrailingBytes, batch.add().edit("record", |it| it.push(0)));
    file.invalid(
        "header version 2",
        HeaderVersion,
        world.batch(|plan| plan.edit_header = |it| it[0] = 2).add(),
    );
    file.invalid(
        "a leaf too many",
        LeavesLength,
        batch.changed(|it| it.leaves.extend(vec![0; n])).add(),
    );
    file.invalid(
        "a leaf too few",
        LeavesLength,
        batch.changed(|it| it.leaves.truncate(3 * n)).add(),
    );
    file.invalid("no sig_lt", EmptyField, batch.changed(|it| it.sig_lt.clear()).add());
    file.invalid("no certificate", EmptyField, batch.changed(|it| it.chain.clear()).add());
    file.invalid(
        "an empty second certificate",
        EmptyField,
        batch.changed(|it| it.chain.push(vec![])).add(),
    );
}

fn chains(file: &mut VectorFile, world: &mut World) {
    let batch = world.batch(|_| ());
    let (ca, key) = (world.ca.clone(), world.alice.key);
    let under =
        |issuer: &Identity, role| Identity::new("Owner A", key, role, Some(issuer)).certificate;
    let with_chain = |chain: Vec<Vec<u8>>| batch.changed(|it| it.chain = chain).add();

    let middle =
        Identity::new("Intermediate", world.key(MlDsa::MlDsa44), Role::Authority, Some(&ca));
    file.valid(
        "a chain of two",
        with_chain(vec![under(&middle, Role::Endpoint), middle.certificate.clone()]),
    );
    let impostor = Identity::new("Looma test CA", world.key(MlDsa::MlDsa44), Role::Authority, None);
    file.invalid(
        "another CA of the same name",
        ChainInvalid,
        with_chain(vec![under(&impostor, Role::Endpoint)]),
    );
    file.invalid(
        "an expired certificate",
        ChainInvalid,
        with_chain(vec![under(&ca, Role::ExpiredEndpoint)]),
    );
    let bob = world.bob.clone();
    file.invalid(
        "an issuer that is no CA",
        ChainInvalid,
        with_chain(vec![under(&bob, Role::Endpoint), bob.certificate.clone()]),
    );

    let claimed = world.alice.owner_id;
    let stolen = world.batch(|plan| (plan.owner, plan.header_owner) = (bob, Some(claimed)));
    file.invalid("one owner certifies a header that names another", HeaderOwner, stolen.add());
}

fn contents(file: &mut VectorFile, world: &mut World) {
    let default = world.batch(|plan| (plan.height, plan.keys) = (10, vec![1023]));
    file.sequence(
        "the default height",
        [ok(default.add()), ok(world.sign(&default, Hit, 1023).verify())],
    );
    let single = world.batch(|plan| (plan.height, plan.keys) = (0, vec![0]));
    file.sequence("height 0", [ok(single.add()), ok(world.sign(&single, Hit, 0).verify())]);

    let mut dated =
        |from, to| world.batch(|plan| (plan.valid_from, plan.valid_to) = (from, to)).add();
    file.valid(
        "the longest lifetime, in its last second",
        dated(NOW + 1 - DEFAULT_MAX_LIFETIME, NOW + 1),
    );
    file.invalid("valid_to is now", Expired, dated(NOW - 1200, NOW));
    file.invalid("a lifetime of 0", LifetimeNotPositive, dated(NOW + 60, NOW + 60));
    file.invalid(
        "a lifetime a second too long",
        LifetimeTooLong,
        dated(NOW, NOW + DEFAULT_MAX_LIFETIME + 1),
    );

    let batch = world.batch(|_| ());
    file.invalid(
        "a bit of sig_lt flipped",
        LongTermSignature,
        batch.changed(|it| it.sig_lt[0] ^= 1).add(),
    );
    let last = batch.leaves.len() - 1;
    file.invalid(
        "the last bit of the leaves flipped",
        LeavesMismatch,
        batch.changed(|it| it.leaves[last] ^= 1).add(),
    );

    // The attack that the check of the leaves exists for.
    let n = world.suite.params().n;
    let mut forged = batch.changed(|it| it.sk_seed = vec![0; n]);
    batch_leaves::<Libcrux>(&mut forged.leaves, &batch.hasher, &forged.sk_seed, 2);
    file.sequence(
        "a stranger's leaves under an honest header",
        [
            refused(forged.add(), LeavesMismatch),
            refused(world.sign(&forged, Hit, 0).verify(), LeavesNotCached),
        ],
    );
}
