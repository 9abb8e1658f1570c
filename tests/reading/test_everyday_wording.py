"""Shorthand, forms, broken lines and twisted negation, as clinics and laboratories write them."""

from ..staging.expectations import expect, rows

SCAN = "CT chest and abdomen. 2.4 cm right upper lobe carcinoma."
SPECIMEN = "Lung, right upper lobe, lobectomy: adenocarcinoma.\nTumor size: 2.4 cm"


@rows(
    {
        "Lymphadenopathy: Yes, subcarinal": "N2",
        "Hilar adenopathy: none\nMediastinal adenopathy: present": "N2",
        "Liver metastases: none": "M0",
        "Distant metastases: None identified.": "M0 M:shown",
        "Chest wall invasion: none.": "T1c",
        "Chest wall invasion? No.": "T1c",
        "Bone metastases: not assessed": "M0",
        "Brain metastasis (-), bone metastasis (-)": "M0",
        "纵隔淋巴结肿大：无": "N0",
        "纵隔淋巴结肿大：有": "N2",
        "远处转移：无": "M0",
    }
)
def test_an_answer_follows_its_label_on_a_scan(text, expected):
    expect(expected, f"{SCAN}\n{text}")


@rows(
    {
        "Number of lymph nodes involved: 3\nNumber of lymph nodes examined: 12\nNodal stations involved: 4R, 7": "N2",
        "Nodal stations examined: 4R, 7, 10R\nNodal stations involved: 10R": "N1",
        "Nodal stations examined: 4R, 7, 10R\nNumber of lymph nodes involved: 0": "N0",
        "Lymph nodes positive: 1\nLymph nodes negative: 8": "N1",
        "Lymph nodes positive: 0\nLymph nodes negative: 8": "N0",
        "Lymph node metastasis: none": "N0",
        "Lymph nodes: not submitted": "NX",
        "No lymph nodes were sampled.": "NX",
        "No lymph node metastasis.": "N0",
        "未送检淋巴结。": "NX",
    }
)
def test_an_answer_follows_its_label_in_a_specimen(text, expected):
    expect(expected, f"{SPECIMEN}\n{text}")


@rows(
    {
        "No susp. mediastinal adenopathy.": "N0",
        "No lt. or rt. hilar adenopathy.": "N0",
        "W/o mediastinal adenopathy.": "N0",
        "No e/o liver mets.": "M0",
        "Multiple liver mets.": "M1c",
        "R/o brain mets.": "M0",
        "Subcarinal LAD.": "N2",
        "Calcified LAD coronary artery.": "N0",
        "Effusion: no. Subcarinal adenopathy.": "N2",
        "Enlarged node at station no. 7.": "N2",
    }
)
def test_shorthand(text, expected):
    expect(expected, f"{SCAN} {text}")


@rows(
    {
        "There is no evidence of\nliver metastases.": "M0",
        "No\nMediastinal\nAdenopathy.": "N0",
        "THERE IS NO\nMEDIASTINAL ADENOPATHY.": "N0",
        "There are no hilar,\nmediastinal or\nsupraclavicular enlarged nodes.": "N0",
        "Liver metastases are\nnot seen.": "M0",
        "The left\nhilar nodes are enlarged.": "N3",
        "No media-\nstinal adenopathy.": "N0",
        "纵隔未见\n肿大淋巴结。": "N0",
        "未见明确\n肝转移。": "M0",
        "隆突\n下淋巴结肿大。": "N2",
    }
)
def test_a_break_inside_a_phrase(text, expected):
    expect(expected, f"{SCAN} {text}")


@rows(
    {
        "There is no doubt that the liver lesions are metastases.": "M1c",
        "The subcarinal node is no longer enlarged.": "N0",
        "No increase in the size of the liver metastases.": "M1c",
        "No decrease in the subcarinal adenopathy.": "N2",
        "No metastases other than a single liver metastasis.": "M1b",
        "Liver metastases without biliary dilatation.": "M1c",
        "Biliary dilatation without liver metastases.": "M0",
        "The liver lesions are not typical of metastases.": "M0",
        "The liver lesions are cysts rather than metastases.": "M0",
        "The liver lesions are metastases rather than cysts.": "M1c",
        "The scan fails to show any bone metastases.": "M0",
        "There is nothing to suggest bone metastases.": "M0",
        "Low suspicion for bone metastases.": "M0",
        "Bone metastases cannot be assessed on this study.": "M0",
        "Non-metastatic disease.": "M0 !review",
        "无痛性右锁骨上淋巴结肿大，考虑转移。": "N3",
        "肝内病灶不考虑转移。": "M0",
        "肝内病灶不能排除转移。": "M0 could:IVA",
        "肝内多发病灶，转移可能性小。": "M0",
        "肝内多发病灶，转移可能性大。": "M1c",
    }
)
def test_twisted_negation(text, expected):
    expect(expected, f"{SCAN} {text}")


@rows(
    {
        "Her husband died of brain metastases.": "M0",
        "Mother: breast cancer, bone metastases.": "M0",
        "FHx: father, lung cancer with liver metastases.": "M0",
        "In 1998 she had Hodgkin lymphoma with mediastinal adenopathy.": "N0",
        "Known prostate cancer with bone metastases.": "review",
        "家族史：母亲乳腺癌骨转移。": "M0",
    }
)
def test_another_persons_or_another_times_disease(text, expected):
    expect(expected, f"{text}\n{SCAN}")
