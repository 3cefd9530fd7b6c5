//! Where a page is on the console's map, and the links that lead from it.

mod map;
mod switcher;

pub use self::switcher::Switcher;

use self::map::{Feature, PERSONAL, PRODUCT, Place, SERVER, Section};
use crate::Console;
use crate::paths::PRODUCT_ROUTE;

pub struct Link {
    pub path: String,
    pub name: &'static str,
    pub icon: icondata_core::Icon,
    is_current: bool,
}

impl Link {
    pub fn aria_current(&self) -> &'static str {
        if self.is_current { "page" } else { "false" }
    }
}

/// The place that a page is, or is below.
struct Location {
    section: &'static Section,
    place: &'static Place,
    is_in_product: bool,
    is_below: bool,
}

impl Location {
    fn of(pattern: &str) -> Option<Self> {
        let (is_in_product, route, maps) = match pattern.strip_prefix(PRODUCT_ROUTE) {
            Some(route) => (true, route, [PRODUCT, &[]]),
            None => (false, pattern.strip_prefix("/admin")?, [SERVER, PERSONAL]),
        };
        let first_segment = route.split('/').take(2).collect::<Vec<_>>().join("/");
        for section in maps.into_iter().flatten() {
            for place in section.places {
                if place.route == first_segment || place.also.contains(&first_segment.as_str()) {
                    return Some(Self {
                        section,
                        place,
                        is_in_product,
                        is_below: route != place.route,
                    });
                }
            }
        }
        None
    }
}

impl Console {
    pub fn is_in_product(&self) -> bool {
        self.route_pattern().starts_with(PRODUCT_ROUTE)
    }

    pub fn product_links(&self) -> Vec<Link> {
        if self.switcher.chosen.is_none() { Vec::new() } else { self.links_to(PRODUCT, true) }
    }

    pub fn server_links(&self) -> Vec<Link> {
        if self.sees_server() { self.links_to(SERVER, false) } else { Vec::new() }
    }

    pub fn personal_links(&self) -> Vec<Link> {
        self.links_to(PERSONAL, false)
    }

    /// The tabs of this page's section. A page below a place has a way back instead.
    pub fn tabs(&self) -> Vec<Link> {
        let Some(here) = self.location().filter(|here| !here.is_below) else { return Vec::new() };
        let mut tabs = Vec::new();
        for place in here.section.places {
            let is_current = std::ptr::eq(place, here.place);
            if is_current || self.offers(place) {
                let path = self.path_to(place, here.is_in_product);
                tabs.push(Link { path, name: place.name, icon: here.section.icon, is_current });
            }
        }
        if tabs.len() > 1 { tabs } else { Vec::new() }
    }

    /// The link up to the place that this page is below.
    pub fn way_back(&self) -> Option<Link> {
        let here = self.location()?;
        if !here.is_below || self.admin.role < here.place.role {
            return None;
        }
        Some(Link {
            path: self.path_to(here.place, here.is_in_product),
            name: here.place.name,
            icon: icondata_bs::BsChevronLeft,
            is_current: false,
        })
    }

    /// The heading of a page that gives none of its own.
    pub fn section_name(&self) -> &'static str {
        self.location().map_or("Products", |here| here.section.name)
    }

    fn location(&self) -> Option<Location> {
        let here = Location::of(self.route_pattern())?;
        let is_personal = PERSONAL.iter().any(|section| std::ptr::eq(section, here.section));
        let is_known = if here.is_in_product {
            self.switcher.is_chosen_by_route
        } else {
            is_personal || self.sees_server()
        };
        is_known.then_some(here)
    }

    fn links_to(&self, sections: &'static [Section], is_in_product: bool) -> Vec<Link> {
        let here = self.location();
        let mut links = Vec::new();
        for section in sections {
            let Some(place) = section.places.iter().find(|place| self.offers(place)) else {
                continue;
            };
            links.push(Link {
                path: self.path_to(place, is_in_product),
                name: section.name,
                icon: section.icon,
                is_current: here.as_ref().is_some_and(|here| std::ptr::eq(here.section, section)),
            });
        }
        links
    }

    fn offers(&self, place: &Place) -> bool {
        let used = &self.switcher.features;
        let is_used = match place.once_used {
            None => true,
            Some(Feature::Review) => used.review,
            Some(Feature::Contests) => used.contests,
            Some(Feature::Passes) => used.passes,
        };
        is_used && self.admin.role >= place.role
    }

    fn path_to(&self, place: &Place, is_in_product: bool) -> String {
        match &self.switcher.chosen {
            Some(product) if is_in_product => self.product_path(product, place.route),
            _ => self.path(place.route),
        }
    }
}
