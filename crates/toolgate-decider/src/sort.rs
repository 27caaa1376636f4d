//! Sorting. The standard library's takes 5 kB of the module for each type and key, so all share this one copy.

use std::cmp::Ordering;

/// A stable sort.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() < 2 {
        return;
    }
    #[expect(clippy::indexing_slicing, reason = "each index is below the length")]
    let swaps = swaps_that_sort(items.len(), &|a, b| compare(&items[a], &items[b]));
    for (place, other) in swaps.into_iter().enumerate() {
        items.swap(place, other);
    }
}

/// Sorts items, and keeps one of each.
pub fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    sort_by(items, T::cmp);
    items.dedup();
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
#[expect(clippy::indexing_slicing, reason = "each list is a permutation of the indices")]
fn swaps_that_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut place_of_item: Vec<usize> = (0..count).collect();
    let mut item_at_place = place_of_item.clone();
    let mut order = place_of_item.clone();
    order.sort_by(|&a, &b| compare(a, b));
    for (place, wanted) in order.iter_mut().enumerate() {
        let from = place_of_item[*wanted];
        let displaced = item_at_place[place];
        item_at_place[from] = displaced;
        place_of_item[displaced] = from;
        *wanted = from;
    }
    order
}

#[test]
fn it_sorts_as_the_standard_library_does() {
    for count in 0..200_usize {
        let mut ours: Vec<_> = (0..count).map(|index| (index * index * 31 % 17, index)).collect();
        let mut expected = ours.clone();
        expected.sort_by_key(|(key, _)| *key);
        sort_by(&mut ours, |a, b| a.0.cmp(&b.0));
        assert_eq!(ours, expected);
    }
}
